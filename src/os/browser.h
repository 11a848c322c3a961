// Showing a page to the user.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/// Writes a new file in the temporary folder, which only the user can read, and appends its path.
MUST_USE bool browser_save_page(struct str html, struct buffer *path, struct error *err);
/// Hands the file to `open` or `xdg-open`. It does not wait for the browser to end.
MUST_USE bool browser_open(const char *path, struct error *err);

/// The program that opens a file as a double click does.
extern const char browser_opener[];
