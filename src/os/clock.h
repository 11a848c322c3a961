#pragma once

#include <stdint.h>
#include <time.h>

#include "base/unit.h"

/// Nanoseconds on a clock that never goes back.
static inline int64_t clock_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}
