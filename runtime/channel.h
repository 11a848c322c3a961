// The program's end of the channel to the recorder. Each library of runtime/ links its own copy.
//
//     static CHANNEL_THREAD_LOCAL struct channel_writer writer;
//     struct event *event = channel_reserve(&writer, sizeof *event);
//     if (event != NULL) { *event = ...; channel_publish(&writer, TYPE, sizeof *event, now); }
//
// All but channel_attach are safe in a signal handler, leave errno alone, and never allocate.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <time.h>

#include "record/channel_layout.h"

/// Unlike the default model, this one never calls malloc.
#define CHANNEL_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/// One thread's. A zeroed writer is ready, and one that a fork has copied starts afresh.
struct channel_writer {
    struct channel_chunk *chunk;
    char *bytes;
    uint32_t used_bytes;
    int32_t pid;
    int32_t tid;
    _Atomic bool is_busy; // Between reserving and publishing, which a signal can interrupt.
    bool waits_when_full; // Set this to wait for the recorder, up to a few seconds, and not drop.
};

/// Finds the recorder's memory. Gives NULL if nobody records. Any thread may call it again.
struct channel_memory *channel_attach(void);
/// Gives room for a payload, aligned to eight bytes, or NULL. A drop is counted.
void *channel_reserve(struct channel_writer *writer, size_t size);
/// Sends what was reserved; `size` may be less. Read `time_ns` from channel_now_ns before another
/// thread can act on the event, and the recorder gets the two in order.
void channel_publish(struct channel_writer *writer, uint32_t type, size_t size, int64_t time_ns);
/// Both steps, for a payload that is at hand.
void channel_send(struct channel_writer *writer, uint32_t type, const void *payload, size_t size);
/// Gives the writer's chunk back. Without this, the recorder takes it once the thread is gone.
void channel_close(struct channel_writer *writer);

static inline int64_t channel_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/// Copies upwards, byte by byte. A ThreadSanitizer in the program sees memcpy and its kin, but not
/// that a chunk has passed from one thread to the next, and would report a race.
static inline void channel_copy(volatile char *to, const char *from, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        to[i] = from[i];
    }
}
