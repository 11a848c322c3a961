// Visiting every file under a folder, in memory that does not grow with their number.
#pragma once

#include "base/error.h"

enum { FOLDER_WALK_MAX_DEPTH = 32 };

/// Returns whether the walk goes on.
typedef bool folder_visitor(void *context, const char *path);

/// Visits regular files and links to them, in no order. It passes over names that start with a dot,
/// and links to folders. The error names the folder that cannot be listed.
MUST_USE bool folder_walk(const char *folder, folder_visitor *visit, void *context,
                          struct error *err);
