// What the system has counted for live processes.
#pragma once

#include <sys/types.h>

#include "profile/gauges.h"

struct kinship {
    pid_t pid;
    pid_t parent;
};

struct kinship_list {
    ARRAY_FIELDS(struct kinship);
};

struct usage {
    char name[PROCESS_NAME_BYTES];
    uint64_t birth; // Tells a process from a later one with its id.
    bool has_ended; // And its parent has not yet waited for it.
    /// The CPU and the disk, with those of the children that it waited for where the system adds
    /// them.
    int64_t counters[COUNTER_RECEIVED];
    int64_t memory_bytes;
    int64_t threads;
};

/// Whether a parent's disk counters take over those of a child that it waits for.
extern const bool usage_inherits_disk;
/// What the network counters cover, to follow "the network figures cover".
extern const char usage_network_scope[];

/// Appends every process that we can see.
void usage_list_processes(struct kinship_list *out);
/// False, with the cause in errno, if the process is gone or closed to us.
bool usage_read(pid_t pid, struct usage *usage);
/// Sets COUNTER_RECEIVED and COUNTER_SENT.
bool usage_read_network(pid_t pid, int64_t counters[COUNTER_COUNT]);
