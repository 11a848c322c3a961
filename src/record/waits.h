// Turns the changes of each thread's state into waits.
//
// A wait gets its stack when the recorder looks at the blocked thread, which it does every few
// milliseconds. One that ends unseen takes the stack of a seen wait of like length in its thread.
#pragma once

#include "record/recording.h"

/// Ends the thread's present state at `time_ns`, and starts another.
void waits_enter(struct recording *recording, struct traced_thread *thread, enum traced_state state,
                 int64_t time_ns);
/// Writes time spent without a core. Brief spells are gathered.
void waits_add_runnable(struct recording *recording, struct traced_thread *thread, int64_t start_ns,
                        int64_t length_ns);
/// Writes all that is known up to `time_ns`, also of waits that go on, and forgets ended threads.
void waits_flush(struct recording *recording, int64_t time_ns);
