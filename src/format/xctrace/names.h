// Threads and processes, whose names an export gives only in its display text (`fmt`).
#pragma once

#include "profile/builder.h"

/// `shown` is "NAME (PID)". `pid` is UNKNOWN if the element had no <pid>.
process_id names_intern_process(struct profile *profile, struct str shown, int64_t pid);

/// `shown` is "NAME 0xTID (PROCESS, pid: PID)", where the tid may be in brackets. What `thread`
/// lacks is taken from it.
thread_id names_intern_thread(struct profile *profile, struct str shown, struct thread thread);
