// Visiting each distinct selected stack once, rewritten as the view says. Stacks that start alike
// come together, so the work follows the size of the call tree, not the sum of the stacks' depths.
#pragma once

#include "query/view.h"

struct tally {
    int64_t weight;
    int64_t samples;
};

static inline void tally_add(struct tally *tally, struct tally more)
{
    tally->weight += more.weight;
    tally->samples += more.samples;
}

static inline bool tally_is_empty(struct tally tally)
{
    return (tally.weight | tally.samples) == 0;
}

struct path {
    const uint32_t *labels; // Root first. There is at least one.
    size_t depth;
    size_t shared; // So many labels at the start are as in the path before. More may be.
    struct tally tally;
    stack_id stack;
    uint32_t thread; // Under --by-thread. Else 0.
    frame_id leaf;   // The frame behind the last label, or 0.
    frame_id callee; // The hidden frame that `leaf` called, or 0.
};

/// Two stacks can be rewritten to the same path; each is visited.
void view_walk(const struct view *view, void (*visit)(void *context, const struct path *path),
               void *context);

/// Returns the last label of each stack's path, by stack id. The caller frees the result.
uint32_t *view_leaf_labels(const struct view *view);
/// The same for one stack.
uint32_t view_leaf_label(const struct view *view, stack_id stack);
