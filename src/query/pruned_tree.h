// The heavy part of a call tree, from the root or from the leaves. Light branches are never built.
#pragma once

#include "query/totals.h"

struct tree_shape {
    /// Roots are the functions that samples end in, and children are callers. Under --by-thread,
    /// threads stay above those.
    bool is_inverted;
    int64_t least; // A lighter node is left out, with all below it.
    size_t depth;  // How many levels to keep. 0 is all.
};

struct tree_node {
    uint32_t parent;
    uint32_t label;
    uint32_t depth;    // From 1 for a root.
    uint32_t branches; // How many children it has in the whole tree.
    struct tally total;
    /// Of the samples that end in this node's function. Inverted, only the first function has any.
    struct tally self;
    struct tally below; // Of all its children, those left out included.
};

/// Node 0 is above the roots. Nodes come depth first, and siblings heaviest first.
struct pruned_tree {
    ARRAY_FIELDS(struct tree_node);
};

/// Release the tree with array_deinit.
void pruned_tree_init(struct pruned_tree *tree, const struct view *view, struct tree_shape shape);
