// The part of `record` and `diff --exec` that goes through xctrace.
#pragma once

#include "command/command.h"
#include "record/instruments.h"

extern const struct option_group trace_options;

/// True if the request is for xctrace. `path` is that of -o, or NULL.
bool trace_is_wanted(const struct request *request, const char *path);
/// Records `runs` into the bundle at `path`, and sets the exit status.
MUST_USE bool trace_record(struct request *request, const struct record_options *options,
                           int64_t runs, const char *path, struct host *host, struct error *err);
/// For `struct instruments`.
bool trace_can_read(const char *bundle, struct error *err);
