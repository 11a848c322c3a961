// Recognising a function in another build: by module and name, never by address.
#pragma once

#include "compare/quantities.h"
#include "compare/side.h"

/// `name` less what compilers append to the copies and parts of a function, such as ".isra.0".
struct str matching_plain_name(struct str name);

struct matching {
    /// A renamed executable goes by its new name. Both are empty if it kept its name.
    const char *old_executable;
    const char *new_executable;
    bool ignores_modules; // One side names none.
};

struct matching matching_find(const struct side *before, const struct side *after);

/// Renames the view's labels to what both sides call them, and merges those that become the same,
/// so that a function and its split-off part count once in a total.
void matching_apply(const struct matching *matching, struct view *view);
