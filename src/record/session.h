// One run, from the start of the program to its end.
#pragma once

#include "record/conditions.h"
#include "record/launch.h"
#include "record/perf.h"

/// A zeroed session can be released.
struct session {
    const struct record_options *options;
    struct record_result *result;
    struct launch launch;
    struct channel channel;
    struct perf_sampler perf;
    struct recording recording;
    struct host_facts host;
};

/// Follows a target that has started, until it ends, the time is up, or we are told to detach.
void session_follow(struct session *session);
