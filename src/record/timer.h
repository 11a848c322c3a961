// The recorder's half of the timer sampler. Samples come through the channel; waits are found by
// looking at each thread in /proc, so they are estimates.
#pragma once

#include "record/channel.h"

#define TIMER_LIBRARY "libtracegist-timer.so"

/// Looks at every live thread. Returns how soon to look again.
int64_t timer_look(struct recording *recording);
void timer_finish(struct recording *recording, int64_t time_ns);
