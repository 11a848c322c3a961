// The kernel's side of the perf sampler: an event for each thread and core, a ring for each core.
#pragma once

#include <sys/types.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/cursor.h"
#include "base/error.h"

struct perf_ring {
    int descriptor;
    int core;
    struct perf_event_mmap_page *page;
    uint64_t head;
    uint64_t tail;
    int64_t next_ns; // The time of the record at `tail`, or INT64_MAX.
};

/// A zeroed value can be released.
struct perf_rings {
    ARRAY(struct perf_ring) rings;
    ARRAY(int) descriptors;
    size_t ring_bytes;
    bool samples_kernel;
    bool counts_losses;
    struct perf_ring *lent; // It holds the record that was taken last.
    struct buffer joined;   // A record that wraps around.
};

struct perf_record {
    uint32_t type;
    uint16_t flags;
    pid_t pid;
    pid_t tid;
    int64_t time_ns;
    struct cursor fields; // Valid until the next record is taken.
};

struct perf_target {
    const struct index_list *threads; // Those that they start are followed too.
    int64_t period_ns;
    bool starts_at_exec;
};

/// Says why perf_event_open is refused, if it is.
MUST_USE bool perf_probe(bool with_kernel, struct error *err);
MUST_USE bool perf_rings_init(struct perf_rings *rings, struct perf_target target,
                              struct error *err);
void perf_rings_deinit(struct perf_rings *rings);
/// Notes how far the kernel has written.
void perf_rings_refill(struct perf_rings *rings);
/// Takes the earliest record of all rings, if it is from before `until_ns`.
bool perf_rings_next(struct perf_rings *rings, int64_t until_ns, struct perf_record *record);
/// All the records that were lost, or 0 before Linux 6.0.
int64_t perf_rings_lost(const struct perf_rings *rings);
