// Stretches of a run's time.
#pragma once

#include "base/array.h"

/// From `start_ns` up to, but not including, `end_ns`.
struct span {
    int64_t start_ns;
    int64_t end_ns;
};

struct span_list {
    ARRAY_FIELDS(struct span);
};

/// The index of the first span that ends after `time_ns`, or `count`. They are in order and apart.
static inline size_t span_find(const struct span *spans, size_t count, int64_t time_ns)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (spans[middle].end_ns <= time_ns) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}
