// Recording runs of a program into a .tgist file.
//
//     CLEANUP(recorder_release) struct recorder *recorder = recorder_create(path, err);
//     recorder != NULL && recorder_run(recorder, &options, &result, err) && ...
//         recorder_finish(recorder, err);
#pragma once

#include "base/attributes.h"
#include "os/process.h"

enum sampler { SAMPLER_AUTO, SAMPLER_PERF, SAMPLER_TIMER };

enum { DEFAULT_RATE_HZ = 1000, MAX_RATE_HZ = 20000 };

/// Zero is the default of every field but `argv` or `pid`.
struct record_options {
    const char *const *argv; // Ends with NULL. NULL attaches to `pid`.
    int64_t pid;
    enum sampler sampler;
    int64_t rate_hz;
    int64_t time_limit_ns;
    enum child_stream input;  // Not CHILD_PIPE.
    enum child_stream output; // Not CHILD_PIPE.
    enum child_stream errors; // CHILD_PIPE keeps their end in the result.
    bool traces_allocs;
    int64_t allocs_interval_bytes; // Sample one allocation in so many bytes, not all.
    struct text_list symbol_paths;
};

/// A zeroed result is ready, and can be used again.
struct record_result {
    int status; // As a shell gives it. 0 at the time limit, and for a process that we attached to.
    bool hit_time_limit;
    bool was_interrupted; // We got Ctrl-C or the like, so no further run should start.
    bool lacks_allocs;    // They were to be traced, but the program did not load the tracer.
    enum sampler sampler; // The one that was used.
    int64_t wall_ns;
    struct rusage usage;  // Of the program and the children that it waited for.
    struct buffer errors; // The last CHILD_ERRORS_KEPT bytes.
};

struct recorder;

/// What is at `path` is replaced only once the first program has started. Gives NULL on failure.
struct recorder *recorder_create(const char *path, struct error *err);
/// Appends one run. It fails only if the run cannot start: a program that fails is a result.
MUST_USE bool recorder_run(struct recorder *recorder, const struct record_options *options,
                           struct record_result *result, struct error *err);
/// Closes the file. Fails if a write did; what was written before then still opens.
MUST_USE bool recorder_finish(struct recorder *recorder, struct error *err);
/// For CLEANUP. NULL is allowed.
void recorder_release(struct recorder **recorder);

/// Tries SAMPLER_PERF or SAMPLER_TIMER. The error says why it cannot work here, and the remedy.
MUST_USE bool record_probe(enum sampler sampler, struct error *err);
/// Whether the perf sampler may take samples while a thread is in the kernel.
bool record_probe_kernel(void);

static inline void record_result_deinit(struct record_result *result)
{
    buffer_deinit(&result->errors);
}
