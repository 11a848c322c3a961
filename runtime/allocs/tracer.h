// The allocation tracer, which is preloaded into the program. The functions that it stands in front
// of call the next of their name, and tell the recorder.
#pragma once

#include <stddef.h>
#include <sys/types.h>

#include "record/allocs_layout.h"
#include "stacks.h"

#define INTERNAL __attribute__((visibility("hidden")))

struct traced_thread {
    /// An allocation that weighs less than this passes unseen. It is 0 unless we sample.
    uint64_t countdown;
    bool is_inside; // What the tracer and the allocator do for themselves is not traced.
    bool has_begun;
    uint64_t random;
    struct channel_writer writer;
};

struct allocator {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void (*free)(void *);
    void *(*aligned_alloc)(size_t, size_t);
    void *(*memalign)(size_t, size_t);
    int (*posix_memalign)(void **, size_t, size_t);
    void *(*mmap)(void *, size_t, int, int, int, off_t);
    int (*munmap)(void *, size_t);
};

extern INTERNAL CHANNEL_THREAD_LOCAL struct traced_thread self;
/// Valid once the thread has called tracer_enter. While it is looked up, allocations fail.
extern INTERNAL struct allocator next;
/// False once it is known that only sampled blocks matter.
extern INTERNAL _Atomic bool traces_every_block;

void tracer_begin_thread(void);

/// True if this call is to be traced. Then tracer_leave must follow.
static inline bool tracer_enter(void)
{
    if (self.is_inside) {
        return false;
    }
    self.is_inside = true;
    atomic_signal_fence(memory_order_seq_cst);
    if (!self.has_begun) {
        tracer_begin_thread();
    }
    return true;
}

static inline void tracer_leave(void)
{
    atomic_signal_fence(memory_order_seq_cst);
    self.is_inside = false;
}

static inline bool tracer_skips(size_t size)
{
    uint64_t weight = size + ALLOCS_SAMPLING_BIAS;
    if (weight >= self.countdown) {
        return false;
    }
    self.countdown -= weight;
    return true;
}

// These are for between tracer_enter and tracer_leave. They leave errno alone.

/// Tells of an allocation that tracer_skips did not skip. `block` is NULL if it failed.
void tracer_allocated(const void *block, size_t size, struct call_site site);
/// Call it before the block is freed. Returns whether the recorder was told.
bool tracer_freeing(const void *block);
/// Takes back a tracer_freeing that returned true.
void tracer_kept(const void *block);
void tracer_mapped(enum allocs_event event, const void *address, size_t size,
                   struct call_site site);
void tracer_unmapping(const void *address, size_t size);
