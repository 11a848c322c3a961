// From the addresses in a bundle's stacks to the frames of the profile.
#pragma once

#include "format/bundle/address_space.h"

/// The frames of one address lie together in the pool.
struct frame_span {
    uint32_t first;
    uint32_t count;
};

struct known_addresses {
    struct key_table addresses;
    ARRAY(struct frame_span) spans;
};

/// Set the `run` and `library` of `spaces`.
struct frame_finder {
    struct address_spaces spaces;
    ARRAY(struct known_addresses) known; // Two for each address space: by `is_exact`.
    struct frame_list pool;
    struct key_table stored_names; // Where each lies in memory...
    ARRAY(string_id) names;        // ...and its readable form.
    struct archived_frames scratch;
};

void frame_finder_deinit(struct frame_finder *finder);
/// Appends the frames at an address of address space `space`, innermost first. An address lies
/// just after its instruction, as a return address does, unless it `is_exact`.
MUST_USE bool frame_finder_append(struct frame_finder *finder, uint32_t space, uint64_t address,
                                  bool is_exact, struct frame_list *out, struct error *err);
