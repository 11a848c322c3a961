// The timer sampler, which is preloaded into the program. Each thread has a timer on its own CPU
// clock, whose handler sends the registers and the stack; the recorder unwinds them.
#pragma once

#include <signal.h>

#include "channel.h"

#define EXPORTED __attribute__((visibility("default")))

/// Few programs use it, and one that resets every handler is not ended by it, as by SIGPROF.
enum { TIMER_SIGNAL = SIGURG };

/// The function that ours of the same name stands in front of. `cache` starts as NULL.
void *next_function(const char *name, void *_Atomic *cache);
#define NEXT(name, cache) ((__typeof__(&(name)))next_function(#name, cache))

/// Installs the handler, and from then on keeps the program's wishes for the signal apart.
void signals_install(void (*handler)(int, siginfo_t *, void *));
void signals_unblock(void);
void signals_after_fork(void);
/// Does what the program has asked for, with a signal that is not from our timer.
void signals_pass_on(siginfo_t *info, void *context);

/// Sends the executable mappings, unless `address` lies in one that was sent. 0 is in none.
void maps_send_if_new(struct channel_writer *writer, uint64_t address);
void maps_mark_stale(void);
