// Self and total weight per label. A label counts once per sample in its total.
#pragma once

#include "query/walk.h"

struct totals {
    struct tally *self;  // By label.
    struct tally *total; // By label; whole after totals_finish.

    struct tally so_far;
    uint32_t *open_calls;
    struct index_list open;
};

void totals_init(struct totals *totals, const struct view *view);
/// Give it every path of one walk.
void totals_add(struct totals *totals, const struct path *path);
void totals_finish(struct totals *totals);
/// All three steps, with a walk of its own.
void totals_gather(struct totals *totals, const struct view *view);
/// Returns only the self weights, by label, at a fraction of a walk's cost. The caller frees them.
struct tally *totals_gather_self(const struct view *view);
/// Returns for each label whether its self weight is likely to reach `least`, going by a few
/// thousand of the samples. The caller frees the result.
bool *totals_guess_hot(const struct view *view, int64_t least);
void totals_deinit(struct totals *totals);

struct ranked {
    uint32_t index;
    const struct label *label;
    struct tally tally;
};

struct ranking {
    ARRAY_FIELDS(struct ranked);
};

/// Heaviest first, then by label.
void ranking_sort(struct ranking *ranking);
