// Splitting a command into words as a shell would, with no shell.
#pragma once

#include "base/arena.h"
#include "base/error.h"

/// Honours quotes and backslashes, and gives an argv that ends with NULL and lives in `arena`.
/// Nothing is expanded or redirected: `$HOME`, `*` and `>` reach the program as they are.
MUST_USE bool words_split(struct str command, struct arena *arena, const char *const **argv,
                          struct error *err);
