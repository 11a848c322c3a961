// Following a process and its descendants, and adding up what they use.
#pragma once

#include "base/error.h"
#include "record/usage.h"

struct member {
    struct kinship kinship;
    struct usage usage;
};

struct member_list {
    ARRAY_FIELDS(struct member);
};

/// A zeroed value can be released.
struct family {
    pid_t pid;
    bool is_ours;   // We started it, so its counters began at zero.
    bool has_ended; // Of the first process.
    char name[PROCESS_NAME_BYTES];
    struct member_list members;
    int64_t departed[COUNTER_COUNT]; // What ended processes used that no member has taken over.
    int64_t counters[COUNTER_COUNT];
    int64_t start_ns;
    int64_t read_ns;
};

/// Call just before starting a program, and then set `pid`.
void family_init_for_launch(struct family *family);
MUST_USE bool family_attach(struct family *family, pid_t pid, struct error *err);
/// Gives what was used since the last call.
struct reading family_read(struct family *family);
/// Cheap enough to ask often.
bool family_has_ended(const struct family *family);
/// Signals those members of the last reading that still run.
void family_signal(const struct family *family, int number);
void family_deinit(struct family *family);

/// The error for a process that cannot be read, from errno.
void process_refusal(pid_t pid, struct error *err);
