// The stack of a row of Allocations or Leaks. Unlike in other tables, ids start at 0 and anew in
// each node, and each kind of element may count by itself.
#pragma once

#include "codec/xml.h"
#include "profile/profile.h"

/// Lasts for one node. A zeroed value is ready.
struct detail_stacks {
    struct key_table ids;     // With the kind of element.
    struct index_list values; // For each: a stack, a frame or an image.
    struct frame_list frames;
    bool has_dangling_ref;
};

/// Reads the row that has just started to its end. Its stack is its backtrace, or else the one
/// frame that `attribute` names, or else none.
MUST_USE bool detail_stacks_read(struct detail_stacks *stacks, struct xml_reader *xml,
                                 struct profile *profile, const char *attribute, stack_id *stack,
                                 struct error *err);
void detail_stacks_deinit(struct detail_stacks *stacks);
