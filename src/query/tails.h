// The ends of stacks: the few frames nearest the leaf, with recursion folded.
#pragma once

#include "query/totals.h"

struct tail {
    size_t start; // In `labels`, where they stand leaf first.
    uint32_t length;
    bool is_cut;    // The stacks go on towards the root.
    bool is_folded; // Some of the stacks repeat a frame, or a cycle of frames.
    struct tally tally;
};

struct tails {
    size_t depth; // 0 keeps whole stacks.
    ARRAY(struct tail) all;
    struct index_list labels;
    struct hash_index index;
};

void tails_add(struct tails *tails, const struct path *path);
/// Fills `out` with the indexes of the tails that weigh at least `least`, heaviest first.
void tails_rank(const struct tails *tails, const struct view *view, int64_t least,
                struct index_list *out);
void tails_deinit(struct tails *tails);
