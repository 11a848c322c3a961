// How much of an interval its thread spent on a CPU, by the samples beside it.
#pragma once

#include "query/signposts.h"

/// Running totals of the CPU time of the threads that have intervals. Zeroed, it knows nothing.
struct signpost_cpu {
    const struct profile *profile;
    struct key_table threads; // Hashes of recording, pid and tid...
    ARRAY(struct cpu_track) tracks;
    struct key_table sampled; // Hashes of recording and pid, for the processes that have samples.
    int64_t sample_ns;        // The mean weight of a sample.
};

void signpost_cpu_init(struct signpost_cpu *cpu, const struct signpost_selection *selection);
void signpost_cpu_deinit(struct signpost_cpu *cpu);

struct cpu_use {
    int64_t cpu_ns;
    int64_t of_ns; // The length of the intervals that count.
    int64_t count;
    int64_t moved; // Left out, since they end on another thread: who worked for them is unknown.
};

/// Adds a whole interval.
void signpost_cpu_add(const struct signpost_cpu *cpu, const struct signpost *interval,
                      struct cpu_use *use);
struct cpu_use signpost_cpu_of(const struct signpost_cpu *cpu, const struct signpost_list *list);
/// From 0 to 1; NAN if the intervals are too short, even together, for samples to tell.
double signpost_cpu_share(const struct signpost_cpu *cpu, struct cpu_use use);
