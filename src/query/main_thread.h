// How much of its time the main thread spent on a CPU.
#pragma once

#include "query/selection.h"

struct main_thread_load {
    int64_t cpu_ns;
    int64_t window_ns; // 0 if the selection cannot tell.
};

struct main_thread_load main_thread_load(const struct selection *selection);
