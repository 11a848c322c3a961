// Drawing a tree of weights as a flame graph, in one SVG file without scripts or links. The caller
// chooses the words and the colours.
#pragma once

#include "base/sink.h"
#include "query/call_tree.h"

struct flame_key {
    uint32_t colour; // 0xRRGGBB. Dark text must be readable on it.
    const char *meaning;
};

struct flame_graph {
    struct str title;
    struct str subtitle;
    const struct flame_key *legend;
    size_t legend_count;

    /// As in a call tree: node 0 is the whole, and a node comes after its parent. A box is as wide
    /// as the self weights of its subtree.
    const struct call_node *nodes;
    size_t node_count;

    /// What stands in the box. Siblings are drawn in the order of their names.
    const char *(*name)(const void *context, uint32_t node);
    /// Returns the box's colour, and appends what the pointer shows over it.
    uint32_t (*paint)(const void *context, uint32_t node, int64_t total, struct buffer *tooltip);
    const void *context;
};

/// Boxes that are too narrow or too deep to see are left out, and the picture says how many.
void flame_write(const struct flame_graph *graph, struct sink *out);

/// The colour that lies `part` of the way, from 0 to 1, between two others.
uint32_t flame_blend(uint32_t from, uint32_t to, double part);
