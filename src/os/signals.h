// Waiting for signals, in place of being ended by them. Programs that we start are not affected.
#pragma once

#include <signal.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

enum { WATCHED_SIGNAL_COUNT = 9 };

/// A zeroed value can be released. Only one may be in use at a time.
struct signal_watch {
    bool is_started;
    int pipe[2];
    struct sigaction old_actions[WATCHED_SIGNAL_COUNT];
};

struct caught_signal {
    int number;         // 0 if none came.
    bool from_terminal; // Then our children have it too.
};

/// Catches SIGCHLD, and unless they are ignored SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGPIPE, SIGTSTP,
/// SIGUSR1 and SIGUSR2.
MUST_USE bool signal_watch_init(struct signal_watch *watch, struct error *err);
struct caught_signal signal_watch_wait(struct signal_watch *watch, int64_t duration_ns);
void signal_watch_deinit(struct signal_watch *watch);

/// The child is left to be waited for, so its id stays valid and its counters can be read.
bool signal_child_has_ended(pid_t pid);
/// Stops this process as SIGTSTP would have, and returns when it goes on.
void signal_suspend(void);

static inline bool signal_asks_to_end(int number)
{
    return number == SIGINT || number == SIGQUIT || number == SIGTERM || number == SIGHUP;
}
