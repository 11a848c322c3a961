// Running a user's command for a measurement: its output is dropped, and a failure is an error.
#pragma once

#include "os/process.h"

/// Gives the wall time and the resources of one run.
MUST_USE bool trial_run(const char *const *argv, int64_t *wall_ns, struct rusage *usage,
                        struct error *err);
/// Fails unless `status` is 0, and shows the end of what the program wrote to standard error.
MUST_USE bool trial_check(const char *program, int status, struct str errors, struct error *err);
