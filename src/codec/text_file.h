// Small text files that people write, such as source code and presets.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/// Fills the empty `out` with a regular file of at most `limit` bytes, as UTF-8 with a line feed
/// for each line end. Errors do not repeat the path.
MUST_USE bool text_file_read(const char *path, size_t limit, struct buffer *out, struct error *err);
/// The same for the bytes of such a file.
MUST_USE bool text_file_decode(struct str bytes, size_t limit, struct buffer *out,
                               struct error *err);
