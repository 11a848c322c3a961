// The events of the allocation tracer, as the tracer, the recorder and the reader number them.
#pragma once

#include <stdint.h>

#define ALLOCS_MAX_BYTES (UINT64_C(1) << 56)
#define ALLOCS_MAX_INTERVAL_BYTES (INT64_C(1) << 30)

enum allocs_event {
    ALLOCS_ALLOCATE,
    ALLOCS_FREE,
    ALLOCS_KEEP, // Takes back the thread's last free: realloc has failed.
    ALLOCS_MAP,
    ALLOCS_UNMAP,
    ALLOCS_REMAP, // Maps, if the thread's last unmapping was of anonymous memory.
    ALLOCS_START, // The process has no blocks, as after exec and fork.
    ALLOCS_EXIT,
    ALLOCS_EVENTS
};

/// What the tracer cannot see of a program.
enum allocs_gap {
    ALLOCS_NO_GAP,
    ALLOCS_NOT_LOADED,
    ALLOCS_OWN_MALLOC,
    ALLOCS_OWN_NEW,
    ALLOCS_GAPS,
};

/// When sampling, a block counts for so many more bytes, so that an empty one has a chance too.
enum { ALLOCS_SAMPLING_BIAS = 16 };

/// How many an event has of these fields: address, size and stack.
static inline unsigned allocs_field_count(enum allocs_event event)
{
    static const unsigned char counts[ALLOCS_EVENTS] = {[ALLOCS_ALLOCATE] = 3,
                                                        [ALLOCS_FREE] = 1,
                                                        [ALLOCS_MAP] = 3,
                                                        [ALLOCS_UNMAP] = 2,
                                                        [ALLOCS_REMAP] = 3};
    return counts[event];
}
