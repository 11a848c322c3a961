// How much of its time the main thread spent on a CPU.
#pragma once

#include "query/selection.h"

struct main_thread_load {
    int64_t cpu_ns;
    int64_t window_ns; // 0 if the selection cannot tell.
};

struct main_thread_load main_thread_load(const struct selection *selection);

/// True if it was on a CPU for under half of a window that is long enough to tell.
static inline bool main_thread_waits(struct main_thread_load load)
{
    return load.window_ns >= 100 * NS_PER_MS && load.cpu_ns < load.window_ns / 2;
}
