// What a report is asked about: which samples, and how their stacks are rewritten.
#pragma once

#include "profile/profile.h"

enum metric {
    METRIC_CPU,
    METRIC_WAIT,
    METRIC_WALL,
    METRIC_BYTES,
    METRIC_ALLOCS,
    METRIC_LIVE,
    METRIC_HEAP, // All that is known of memory. Only query/allocations.h asks for it.
};

static inline bool metric_is_memory(enum metric metric)
{
    return metric >= METRIC_BYTES;
}

/// A zeroed query asks for the defaults. Its strings are borrowed.
struct query {
    uint32_t run; // 0 is the last run with samples.
    /// 0, or one more than the `recording` of the only runs to read. Comparisons set it.
    uint32_t only_recording;
    const char *table; // NULL is the best one.
    enum metric metric;
    struct text_list processes;
    struct text_list threads;
    bool has_start;
    bool has_end;
    int64_t start_ns;
    int64_t end_ns;
    const char *during;
    struct text_list focus;
    struct text_list ignore;
    bool allows_idle;           // A time in which no thread ran is an answer, not an error.
    bool allows_only_intervals; // So are hangs, hitches or thermal states without any samples.
    bool shows_waits;           // The same, where the waits in that time were recorded.

    bool show_system;
    bool by_thread;
    bool flatten_recursion;
    bool no_inlines;
    bool keep_addresses; // Functions without a name stay apart, as in exports.
    struct text_list own_modules;
    struct text_list system_modules;
    struct text_list charge_to_callers;
};

/// True if `--run` and `only_recording` let the query read the run.
static inline bool query_allows_run(const struct query *query, const struct run *run)
{
    return (query->run == 0 || run->number == query->run) &&
           (query->only_recording == 0 || run->recording + 1 == query->only_recording);
}
