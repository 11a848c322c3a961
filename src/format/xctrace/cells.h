// One cell of a row, with all that it holds: values, references, threads, frames and stacks.
#pragma once

#include "format/xctrace/frames.h"
#include "format/xctrace/scan.h"

enum tag {
    TAG_OTHER,
    TAG_SENTINEL,
    TAG_IGNORED,
    TAG_WEIGHT,
    TAG_CYCLE_WEIGHT,
    TAG_PMC_EVENT,
    TAG_THREAD,
    TAG_TID,
    TAG_PROCESS,
    TAG_PID,
    TAG_BACKTRACE,
    TAG_WRAPPED_BACKTRACE,
    TAG_KPERF_BACKTRACE,
    TAG_FRAME,
    TAG_BINARY,
    TAG_SOURCE,
    TAG_PATH,
    TAG_ADDRESSES,
    TAG_ADDRESS,
};

/// An element whose end has not been read yet.
struct open_element {
    enum tag tag;
    bool has_id;
    bool has_children;
    bool has_addresses; // Its frames came as bare addresses.
    bool has_number;
    uint64_t id;
    uint64_t number;    // A thread's tid, a process's pid, or a raw stack's program counter.
    struct cell result; // What it will yield, where the start tag or a child has settled that.
    struct frame_parts parts;
    size_t first_frame; // Its part of the backlog's `open_frames`...
    size_t first_shown; // ...and of `shown`.
};

/// Lasts for one document, as ids do.
struct cell_reader {
    struct xml_reader *xml;
    struct profile *profile;
    struct backlog backlog;
    uint64_t frames_copied;

    size_t open_count;
    struct open_element open[XML_MAX_DEPTH + 1];
    struct frame_list addresses;     // The frames of each address list, with a 0 after it.
    struct key_table bare_addresses; // Those that came without a name...
    struct frame_list bare_frames;   // ...and the frame of each.
    struct buffer shown;             // The `fmt` of the open elements.
    struct buffer text;
};

/// Reads the element that has just started, to its end or to XML_CUT_OFF. A stack is left waiting
/// in the backlog.
MUST_USE bool cell_reader_read(struct cell_reader *reader, struct cell *cell, struct error *err);
/// The same, and faster, for a stack whose only attribute is its id. `end` is its end tag.
MUST_USE bool cell_reader_read_stack(struct cell_reader *reader, enum tag tag, uint64_t id,
                                     const struct pattern *end, struct cell *cell,
                                     struct error *err);
void cell_reader_deinit(struct cell_reader *reader);

enum tag cell_tag_of(struct str name);

/// True if an element that holds only digits yields cell_for_number.
static inline bool cell_tag_can_be_number(enum tag tag)
{
    return tag == TAG_OTHER || (tag >= TAG_WEIGHT && tag <= TAG_PMC_EVENT);
}

static inline struct cell cell_for_number(enum tag tag, uint64_t number)
{
    switch (tag) {
    case TAG_WEIGHT:
        return (struct cell){CELL_NANOSECONDS, number};
    case TAG_CYCLE_WEIGHT:
        return (struct cell){CELL_CYCLES, number};
    case TAG_PMC_EVENT:
        return (struct cell){CELL_EVENTS, number};
    default:
        return (struct cell){CELL_NUMBER, number};
    }
}
