// Telling a signal to our whole process group, which the program has got too, from one to us alone.
// The kernel does not say which it was, so an idle process in the group collects the first kind.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/// A zeroed value can be released, and has seen nothing.
struct witness {
    pid_t pid;
    int input;     // It ends when this is closed, so it does not outlive us.
    uint64_t seen; // Signals that were not yet asked about; the lowest bit is signal 1.
};

/// Where there can be no witness, every signal passes for one to us alone.
void witness_init(struct witness *witness);
void witness_deinit(struct witness *witness);
/// Whether the signal that we just got went to a group with `program` in it. Ask once for each.
bool witness_shares(struct witness *witness, int number, pid_t program);
