// The selected weight over time, in buckets of equal length.
#pragma once

#include "query/selection.h"

/// A sample counts wholly in the bucket of its time, as it does in a window. Several runs are laid
/// over each other.
struct buckets {
    int64_t start_ns;
    int64_t end_ns; // After every selected sample. The last bucket is cut here.
    int64_t width_ns;
    size_t count;
    int64_t *all;        // The weight of each bucket.
    int64_t **of_thread; // The same by thread id; NULL for a thread without samples.
    struct arena arena;
};

/// Chooses a round width, no less than `least_width_ns`, that needs at most `most` buckets. The
/// selection must have times.
void buckets_init(struct buckets *buckets, const struct selection *selection, size_t most,
                  int64_t least_width_ns);
void buckets_deinit(struct buckets *buckets);
/// The time of the buckets from `first` up to, but not including, `end`.
struct span buckets_span(const struct buckets *buckets, size_t first, size_t end);

/// A peak with the neighbours that come near it.
struct busy_window {
    struct span span;
    int64_t weight;
};

/// Fills `out` with up to `most` windows that lie apart, highest peak first, and returns how many.
size_t buckets_find_busiest(const struct buckets *buckets, struct busy_window *out, size_t most);
