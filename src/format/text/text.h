// The importers of line-based text, and what they share.
#pragma once

#include "format/importer.h"

extern const struct importer folded_importer;

/// Reads one line, which is not blank and has no white space at its end. A line that is refused
/// must leave no sample behind.
typedef bool text_line_reader(void *context, struct str line, struct error *err);

/// Gives `read_line` each line, and puts the line's number before its errors. A last line without
/// an end that is refused was cut off: that sets `*is_cut_off` and is no error.
MUST_USE bool text_read_lines(struct source *source, text_line_reader *read_line, void *context,
                              bool *is_cut_off, struct error *err);

/// Warns that the file ends early, and says how many entries its tables have.
void text_warn_truncated(struct profile *profile, size_t first_table, const char *entries);

/// Adds a run with one table of stacks, and gives the table's index.
MUST_USE bool text_add_table(struct profile *profile, const char *name, enum unit unit,
                             uint32_t *table, struct error *err);

/// The one thread of an input that names neither threads nor processes.
thread_id text_unknown_thread(struct profile *profile);

/// Fails if a stack of `depth` frames is past the limit.
MUST_USE bool text_check_depth(size_t depth, struct error *err);

/// Remembers the frame that a piece of text was read as, so that each is parsed and demangled once.
/// A zeroed cache is empty.
struct frame_cache {
    struct string_table texts;
    ARRAY(frame_id) frames;
};

/// Where the frame of `text` is kept: 0 until the caller sets it. Valid until the next call.
frame_id *frame_cache_slot(struct frame_cache *cache, struct str text);
void frame_cache_deinit(struct frame_cache *cache);
