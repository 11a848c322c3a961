// The two kinds of line that `perf script` prints. Which fields they have depends on its options.
#pragma once

#include "base/str.h"

/// "my prog 301/302 [001] 2083.242057:  250000 cpu-clock:u:  rest".
struct perf_header {
    struct str command;
    int64_t pid; // UNKNOWN if only one id is printed, which then is the thread's.
    int64_t tid;
    int64_t core;
    int64_t time_ns;
    int64_t period;
    struct str event;
    struct str rest;
};

/// "55a3d16c161 spin+0x28 (/opt/my prog)".
struct perf_frame {
    uint64_t address;
    struct str symbol; // Empty if perf did not know it.
    struct str object;
    bool is_inlined;
};

bool perf_parse_header(struct str line, struct perf_header *header);
bool perf_parse_frame(struct str line, struct perf_frame *frame);
