// A cell is a number. For most types it is an index into a run's strings or arrays, which are
// read when they are first needed.
#pragma once

#include "base/cursor.h"
#include "format/bundle/files.h"

struct array_file {
    struct buffer index;
    struct buffer data;
    uint64_t block_bytes;
};

struct text_file {
    bool is_loaded;
    ARRAY(struct str) items; // In the arena of the bundle's files.
};

struct uniquer {
    struct bundle_files *files;
    const char *folder; // With a slash at the end.
    struct text_file strings;
    struct text_file type_names;
    struct array_file arrays;
    struct array_file typed_arrays;
};

void uniquer_deinit(struct uniquer *uniquer);

MUST_USE bool uniquer_string(struct uniquer *uniquer, uint64_t index, struct str *text,
                             struct error *err);
/// Gives a cursor over the array's 64-bit values, of which there are at least `least`.
MUST_USE bool uniquer_array(struct uniquer *uniquer, uint64_t index, size_t least,
                            struct cursor *values, struct error *err);
/// Appends the text of a typed array, such as a log message, whose parts are strings and numbers.
MUST_USE bool uniquer_message(struct uniquer *uniquer, uint64_t index, struct buffer *out,
                              struct error *err);
