// The importers of line-based text, and what they share.
#pragma once

#include "format/importer.h"

extern const struct importer deep_copy_importer;
extern const struct importer folded_importer;
extern const struct importer perf_script_importer;
extern const struct importer sample_importer;
extern const struct importer spindump_importer;

/// How a text ended.
struct text_end {
    bool is_cut_off;
    bool has_blank_line; // After the last line that was read.
};

/// Reads one line, which is not blank and has no white space at its end. A line that is refused
/// must leave no sample behind.
typedef bool text_line_reader(void *context, struct str line, struct error *err);

/// Gives `read_line` each line, and puts the line's number before its errors. A last line without
/// an end that is refused was cut off: that is no error.
MUST_USE bool text_read_lines(struct source *source, text_line_reader *read_line, void *context,
                              struct text_end *end, struct error *err);

/// The same for text that people paste, where web pages and mail turn spaces into no-break spaces
/// and put Markdown fences around it.
MUST_USE bool text_read_pasted_lines(struct source *source, text_line_reader *read_line,
                                     void *context, struct text_end *end, struct error *err);

/// Warns that the file ends early, and says how many entries its tables have.
void text_warn_truncated(struct profile *profile, size_t first_table, const char *entries);

/// Adds a run with one table of stacks, and gives the table's index.
MUST_USE bool text_add_table(struct profile *profile, const char *name, enum unit unit,
                             uint32_t *table, struct error *err);

/// The one thread of an input that names neither threads nor processes.
thread_id text_unknown_thread(struct profile *profile);

/// Removes and returns the last word of `text`, and trims what is left.
struct str text_take_last_word(struct str *text);
/// Reads "file:line" into `frame`, and says whether `text` has that form.
bool text_read_place(struct profile *profile, struct str text, struct frame *frame);

void text_reverse_frames(struct frame_list *frames);
/// `frames` are leaf first, and may be none. Fails if there are more than the limit.
MUST_USE bool text_intern_stack(struct profile *profile, const struct frame_list *frames,
                                stack_id *stack, struct error *err);

/// Remembers the frame that a piece of text was read as, so that each is parsed and demangled once.
/// A zeroed cache is empty.
struct frame_cache {
    struct string_table texts;
    ARRAY(frame_id) frames;
};

/// Where the frame of `text` is kept: 0 until the caller sets it. Valid until the next call.
frame_id *frame_cache_slot(struct frame_cache *cache, struct str text);
void frame_cache_deinit(struct frame_cache *cache);
