// What the readers of a .tgist file's records share. A new type of record is a function here and a
// row in the table in tgist.c.
#pragma once

#include "base/cursor.h"
#include "format/importer.h"
#include "format/tgist/layout.h"
#include "profile/ledger.h"

struct tgist_stack {
    uint32_t caller;
    uint32_t location;
    uint32_t depth;
    stack_id interned; // 0 until something refers to it.
};

struct tgist_thread {
    thread_id id;
    size_t last_wait; // One more than the index of its latest wait among the samples, or 0.
};

/// Ids count from 1 in each run, so this starts afresh with each. Entry 0 of a table is "none".
struct tgist_run {
    bool is_open;
    uint32_t index; // In the profile.
    uint32_t table;
    int64_t last_ns;
    int64_t sample_count; // Of those on the CPU that have a stack of the program.
    int64_t sampled_ns;
    int64_t cpu_ns;
    int64_t blocked_ns;
    int64_t gaps[TGIST_GAP_KINDS];
    ARRAY(string_id) strings;
    ARRAY(image_id) images;
    struct frame_list frames;        // Of all locations, one after another.
    struct index_list location_ends; // In `frames`.
    ARRAY(struct tgist_stack) stacks;
    ARRAY(struct tgist_thread) threads;
    ARRAY(struct signpost) signpost_names;
    uint32_t signpost_table;
    uint32_t allocs_table; // 0 if they were not traced.
    struct ledger ledger;  // Zeroed unless they are wanted.
};

struct tgist_reader {
    struct profile *profile;
    const struct import_options *options;
    struct tgist_run run;
    uint32_t run_count;
    struct frame_list scratch;
};

// Each of these reads one field. A value out of range fails the cursor, and gives 0.
uint64_t tgist_read_below(struct cursor *in, uint64_t limit);
int64_t tgist_read_time(struct cursor *in);
struct str tgist_read_text(struct cursor *in);
string_id tgist_read_string(struct tgist_reader *reader, struct cursor *in);
stack_id tgist_read_stack(struct tgist_reader *reader, struct cursor *in);
struct tgist_thread *tgist_read_thread(struct tgist_reader *reader, struct cursor *in);

/// Reads one record of an open run. It reports damage by failing the cursor, and returns false
/// only with an error of its own.
typedef bool tgist_handler(struct tgist_reader *reader, struct cursor *in, struct error *err);

tgist_handler tgist_on_conditions, tgist_on_end, tgist_on_gap;
tgist_handler tgist_on_string, tgist_on_image, tgist_on_location, tgist_on_stack;
tgist_handler tgist_on_process, tgist_on_thread, tgist_on_thread_name;
tgist_handler tgist_on_signposts_heard, tgist_on_signpost_name, tgist_on_signpost;
tgist_handler tgist_on_allocs_traced, tgist_on_allocs_events, tgist_on_allocs_gap;
tgist_handler tgist_on_sample, tgist_on_wait;

MUST_USE bool tgist_open_run(struct tgist_reader *reader, struct error *err);
/// Completes the open run, if there is one, and says what its recorder could not see.
void tgist_close_run(struct tgist_reader *reader);
