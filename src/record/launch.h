// Starting the program so that it cannot tell, and passing signals on to it.
#pragma once

#include <signal.h>

#include "base/arena.h"
#include "base/array.h"
#include "record/record.h"
#include "record/witness.h"

/// While it lasts, the signals that would end us are blocked. A zeroed value can be released.
struct launch {
    pid_t pid; // 0 when we attach, and once the program has ended.
    int gate;  // A socket to the child, which waits before exec.
    int errors;
    ARRAY(int) descriptors; // To close.
    int status;
    struct rusage usage;
    bool was_interrupted;

    bool has_signals;
    sigset_t handled;
    sigset_t old_mask;
    struct sigaction old_child_action;
    struct witness witness;
    struct arena arena;
};

void launch_init(struct launch *launch);
/// Kills a program that still runs.
void launch_deinit(struct launch *launch);
/// Finds a library from runtime/, beside this program or where it is installed.
MUST_USE bool launch_find_library(const char *name, struct buffer *path, struct error *err);

/// Forks a child that waits. `variable` is added to its environment unless it is empty, and
/// `preloads`, which are paths, to LD_PRELOAD.
MUST_USE bool launch_prepare(struct launch *launch, const struct record_options *options,
                             const char *variable, struct text_list preloads, struct error *err);
/// Lets the child call exec, and reports if that failed.
MUST_USE bool launch_release(struct launch *launch, const char *name, struct error *err);
/// Sleeps for up to `duration_ns`, or until a signal comes. Sets `pid` to 0 if the program ended.
void launch_sleep(struct launch *launch, int64_t duration_ns);
/// Replaces `out` with the end of the errors that were captured, and drops the earlier ones.
void launch_read_errors(const struct launch *launch, struct buffer *out);
