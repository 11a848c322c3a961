// Work that is put off for a few rows. Looking up an id or a stack in a large export misses the
// cache; done for many at once, the misses overlap. The result is that of reading in order.
#pragma once

#include "base/buffer.h"
#include "format/xctrace/ids.h"

/// Values that never reach a table.
enum {
    CELL_FRAME = CELL_FIRST_PRIVATE,
    CELL_IMAGE,
    CELL_SOURCE,        // The file's string id above the line.
    CELL_ADDRESSES,     // An offset into the cell reader's `addresses`.
    CELL_WAITING_REF,   // An id that has not been looked up.
    CELL_WAITING_FRAME, // One of `new_frames`.
    CELL_WAITING_STACK, // An index into `stacks`.
};

/// Marks an entry of a frame list that is still an id of the export.
#define WAITING_FRAME (UINT32_C(1) << 31)

/// Lasts for one document, as ids do.
struct backlog {
    struct profile *profile;
    struct id_table ids;
    uint64_t unresolved_count;
    /// A reference may wait if its id is below this: ids ascend, so it will not be defined anew.
    /// It stays 0 once they do not.
    uint64_t settled_below;
    bool ids_are_unordered;

    ARRAY(struct cell) cells;      // Of the rows that wait.
    struct frame_list open_frames; // Of the stacks that have not ended, leaf first.
    struct frame_list frames;      // Of the stacks that wait, one after another...
    struct index_list stack_ends;  // ...and where each ends.
    ARRAY(stack_id) stacks;
    ARRAY(uint64_t) waiting_ids; // Those defined as CELL_WAITING_STACK.

    ARRAY(struct named_frame) new_frames; // Their names have a length, but no `chars` yet:
    struct buffer new_names;              // those are here, one after another.
    struct index_list new_frame_ids;
    struct frame_list interned;
};

void backlog_deinit(struct backlog *backlog);
/// Defines `id`, which is `settled_below` or more, and adds it to `open_frames`. `name` is copied.
void backlog_add_frame(struct backlog *backlog, uint32_t id, struct str name, struct frame frame);
/// Turns the `open_frames` from `first` on, of which there are some, into a stack.
struct cell backlog_add_stack(struct backlog *backlog, size_t first);
/// Looks up an id now, and counts it if it dangles.
struct cell backlog_resolve(struct backlog *backlog, uint64_t id);
/// Looks up the `open_frames` from `first` on.
void backlog_resolve_open_frames(struct backlog *backlog, size_t first);
/// The frame in `cell`. If it holds none, counts a dangling reference and gives a stand-in.
frame_id backlog_frame_in(struct backlog *backlog, struct cell cell);
/// Leaves nothing in `cells` waiting. Call it between rows.
void backlog_settle(struct backlog *backlog);
void backlog_stop_waiting(struct backlog *backlog);

/// Call this for each id in the order of the start tags, before it is defined.
static inline void backlog_announce(struct backlog *backlog, uint64_t id)
{
    if (id >= backlog->settled_below && id < WAITING_FRAME && !backlog->ids_are_unordered) {
        backlog->settled_below = id + 1;
    } else {
        backlog_stop_waiting(backlog);
    }
}

static inline void backlog_define(struct backlog *backlog, uint64_t id, struct cell cell)
{
    if (cell.kind == CELL_WAITING_STACK) {
        ARRAY_PUSH(&backlog->waiting_ids, id);
    }
    id_table_define(&backlog->ids, id, cell);
}

/// Only ids below this may be put off.
static inline uint64_t backlog_waiting_limit(const struct backlog *backlog)
{
    return SMALLER(backlog->settled_below, backlog->ids.packed.count);
}
