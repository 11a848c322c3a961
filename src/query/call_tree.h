// The whole call tree of a view, with a node for each distinct path.
#pragma once

#include "query/totals.h"

/// Node 0 is above the roots. A node comes after its parent.
struct call_node {
    uint32_t parent;
    uint32_t label;
    struct tally self;
};

struct call_tree {
    ARRAY(struct call_node) nodes;
    /// The children of node i are children[child_starts[i]] up to children[child_starts[i + 1]].
    uint32_t *child_starts;
    uint32_t *children;
};

/// `same_as`, if not NULL, gives for each label the one that stands for it.
void call_tree_init(struct call_tree *tree, const struct view *view, const uint32_t *same_as);
void call_tree_deinit(struct call_tree *tree);
