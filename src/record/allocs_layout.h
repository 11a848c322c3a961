// The messages of the allocation tracer. A message's type is CHANNEL_ALLOCS plus its event.
#pragma once

#include <stdint.h>

#include "format/tgist/allocs_layout.h"

#define ALLOCS_LIBRARY "libtracegist-allocs.so"

enum {
    ALLOCS_STACK = ALLOCS_EVENTS, // A struct channel_stack. It is no event of the file.
    ALLOCS_GAP,                   // An enum allocs_gap, in 64 bits. Nor is this.
    ALLOCS_MAX_DEPTH = 1024,
};

/// An event sends as many of these fields as allocs_field_count gives.
struct channel_allocation {
    uint64_t address;
    uint64_t size;
    uint64_t stack_hash;
};

/// Comes before the first event with its hash, and may come again.
struct channel_stack {
    uint64_t hash;
    uint64_t is_complete;
    uint64_t return_addresses[]; // Leaf first.
};
