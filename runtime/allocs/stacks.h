// The stack of an allocation. Events carry only its hash: the addresses are sent once.
#pragma once

#include "channel.h"

/// Where the caller of a function stands.
struct call_site {
    uint64_t return_address;
    const uint64_t *frame; // The function's own: the caller's frame pointer, then that address.
};

#define CALL_SITE                                                                                  \
    ((struct call_site){(uint64_t)__builtin_return_address(0), __builtin_frame_address(0)})

/// Call it in each new process and after dlclose, when addresses come to mean other code.
/// `sends_maps` is for a recorder that does not hear of new code from the kernel.
void stacks_start(bool sends_maps);
/// Forgets what is known of the code that was loaded.
void stacks_forget_code(void);
/// Returns the hash of the stack from `site` outwards, which the recorder then knows.
uint64_t stacks_capture(struct channel_writer *writer, struct call_site site);
