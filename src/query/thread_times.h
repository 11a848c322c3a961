// What each thread did with its time: running, blocked, or runnable and waiting for a core.
#pragma once

#include "query/totals.h"

/// The label with the most self weight, or 0.
struct hottest {
    uint32_t label;
    int64_t weight;
};

struct thread_time {
    uint32_t thread;
    struct tally selected; // Under the query's metric.
    int64_t in_state[STATE_BLOCKED + 1];
    struct hottest running;
    struct hottest waiting;
};

struct thread_times {
    /// Every kept thread of the chosen tables, idle in the window or not, heaviest first.
    ARRAY(struct thread_time) threads;
    /// By state: the weights are nanoseconds, and the recording tells this state from the others.
    bool measures[STATE_BLOCKED + 1];
    int64_t window_ns; // Of all parts. UNKNOWN if the files do not say.
};

/// Looks at samples of every state, whatever the metric. A wait lasts from its time for as long as
/// its weight, and counts as far as it lies in the window.
void thread_times_init(struct thread_times *times, const struct view *view);
void thread_times_deinit(struct thread_times *times);
/// Keeps the heavier of the two in `hottest`; of equals, the first by name.
void hottest_offer(struct hottest *hottest, const struct view *view, struct hottest other);

/// For how long more threads wanted to run than there are cores.
struct crowding {
    int64_t cores;        // UNKNOWN if the files do not say.
    bool are_cores_seen;  // `cores` is only how many the samples name.
    int64_t crowded_ns;   // 0 if that was rare, or cannot be told.
    int64_t most_threads; // At once, in that time.
};

struct crowding crowding_find(const struct selection *selection);
