// From a thread's registers and a copy of its stack to the addresses of its calls.
#pragma once

#include "record/space.h"

enum { UNWIND_MAX_FRAMES = 4000 };

struct call {
    uint64_t address;       // Link-time; as the process saw it if `binary` is NULL.
    struct binary *binary;  // NULL if no code is known at the address.
    bool is_return_address; // The call itself is just before it.
};

struct call_list {
    ARRAY_FIELDS(struct call);
};

enum unwind_end {
    UNWIND_ROOT,
    UNWIND_UNKNOWN_CODE, // The space may be out of date.
    UNWIND_STUCK,
};

/// Replaces `calls`, leaf first. `registers` has at least the program counter and stack pointer.
enum unwind_end unwind(const struct space *space, struct registers registers,
                       struct stack_copy *stack, struct call_list *calls);
struct call call_at(const struct space *space, uint64_t address, bool is_return_address);
