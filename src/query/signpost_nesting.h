// What happens inside the intervals of one name: the nested intervals, and the events.
#pragma once

#include "query/signposts.h"

struct nested {
    uint32_t parent; // An index among the rows. Row 0 stands for the outer intervals.
    uint32_t depth;
    string_id name;
    int64_t count;
    int64_t total_ns; // For events: the sum of their times from the start of the outer interval.
};

struct nested_list {
    ARRAY_FIELDS(struct nested);
};

/// A signpost is inside an interval that spans its time and has its id and subsystem. Without one,
/// it is inside the latest that spans its time and begins or ends on its thread.
struct signpost_nesting {
    struct nested_list intervals; // Without row 0: depth first from 1, and the longest first.
    struct nested_list events;    // In the order of their mean times.
    /// Intervals within the time of an outer one, which neither id nor thread ties to any.
    struct nested_list unrelated;
    int64_t outer_ns;
    int64_t covered_ns; // The part of `outer_ns` in which any nested interval was open.
};

/// `outer` is narrowed by name. Only its whole intervals count.
void signpost_nesting_init(struct signpost_nesting *nesting,
                           const struct signpost_selection *outer);
void signpost_nesting_deinit(struct signpost_nesting *nesting);
