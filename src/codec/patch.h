// Changes to parts of a text that leave every other byte as it was.
#pragma once

#include "base/array.h"
#include "base/buffer.h"

struct patch_edit {
    size_t start;
    size_t end;
    size_t text_start;
    size_t text_length;
};

/// Set `original`, which is borrowed, and zero the rest.
struct patch {
    struct str original;
    ARRAY(struct patch_edit) edits;
    struct buffer texts;
};

/// Replaces `part`, which lies in the original, with a copy of `text`. An empty part is a place to
/// insert at. Edits come in any order; one that overlaps another is dropped.
void patch_replace(struct patch *patch, struct str part, struct str text);
/// Appends the changed text to `out`.
void patch_apply(struct patch *patch, struct buffer *out);
void patch_deinit(struct patch *patch);
/// The number of the line, from 1, that holds `place` in the original.
size_t patch_line_of(const struct patch *patch, const char *place);
