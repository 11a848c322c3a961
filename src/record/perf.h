// The perf sampler: what the kernel's records mean for a recording.
#pragma once

#include "record/channel.h"
#include "record/perf_rings.h"

struct perf_sampler {
    struct perf_rings rings;
    int64_t lost;       // As far as the rings have said.
    int64_t lost_ns;    // When they last said so.
    int64_t blocked_ns; // When a thread last blocked.
    size_t next_look;
};

/// Feeds the recording with the records from before `until_ns`, the channel's among them.
void perf_drain(struct perf_sampler *perf, struct recording *recording, struct channel *channel,
                int64_t until_ns);
/// Looks at the threads that have blocked. Returns how soon to drain and look again.
int64_t perf_look(struct perf_sampler *perf, struct recording *recording);
/// Accounts for the threads that are still there.
void perf_finish(struct perf_sampler *perf, struct recording *recording, int64_t time_ns);
