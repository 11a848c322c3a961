// How to step from a frame to its caller's on x86-64, from the program's call frame information.
#pragma once

#include <stdint.h>

enum rule_kind {
    RULE_UNKNOWN,
    RULE_FROM_STACK_POINTER,
    RULE_FROM_FRAME_POINTER,
    RULE_ROOT,
    RULE_MISSING, // The code has no call frame information.
    RULE_COMPLEX, // Only a full unwinder can follow it, as at a signal handler.
};

/// A rule fits in half a word, so that the cache needs no lock. From the lowest bit: its kind; how
/// many words below the caller's stack pointer the frame pointer is saved, or 0; and how many words
/// that stack pointer lies above the register that the kind names.
enum { RULE_KIND_BITS = 3, RULE_SAVED_BITS = 8, RULE_SIZE_BITS = 21 };

static inline enum rule_kind rule_kind_of(uint32_t rule)
{
    return rule % (1U << RULE_KIND_BITS);
}

static inline uint32_t rule_saved_words(uint32_t rule)
{
    return (rule >> RULE_KIND_BITS) % (1U << RULE_SAVED_BITS);
}

static inline uint32_t rule_frame_words(uint32_t rule)
{
    return rule >> (RULE_KIND_BITS + RULE_SAVED_BITS);
}

/// Parses the rule for the call before `return_address`. It does not allocate.
uint32_t rule_parse(uint64_t return_address);
