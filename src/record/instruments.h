// Recording with Apple's `xctrace record` into a .trace bundle.
#pragma once

#include "base/arena.h"
#include "base/sink.h"
#include "os/signals.h"
#include "os/xctrace.h"
#include "record/record.h"

#ifdef __APPLE__
enum { INSTRUMENTS_IS_DEFAULT = true };
#else
enum { INSTRUMENTS_IS_DEFAULT = false };
#endif

/// The bundle grows in a folder of its own beside `path`. A zeroed value can be released.
struct instruments {
    const char *path;
    const char *template; // NULL is Time Profiler.
    const char *device;   // NULL is this machine.
    struct sink *output;  // For what the program writes, or NULL.
    /// Whether a report can read the bundle. The error says why not.
    bool (*can_read)(const char *bundle, struct error *err);

    // Private.
    const char *folder;
    const char *bundle;
    bool keeps_folder;
    int64_t runs;
    int tool_status;
    struct buffer tool_words; // The end of what xctrace last wrote.
    struct argv tool;
    struct signal_watch signals;
    struct arena arena;
};

/// Set the public fields first. Until it is released, Ctrl-C finishes a run and does not end us.
MUST_USE bool instruments_start(struct instruments *instruments, struct error *err);
/// Adds a run. Of the options, it takes `argv` or `pid`, `time_limit_ns` and `input`. Of the
/// result, it sets `status`, `hit_time_limit` and `was_interrupted`. Fails if the run is not in
/// the bundle.
MUST_USE bool instruments_run(struct instruments *instruments, const struct record_options *options,
                              struct record_result *result, struct error *err);
/// Moves the bundle to `path`. What was there is replaced only by a bundle that can be read.
MUST_USE bool instruments_finish(struct instruments *instruments, struct error *err);
void instruments_deinit(struct instruments *instruments);

/// Appends xctrace's version. The error says why it does not work, and the remedy.
MUST_USE bool instruments_probe(struct buffer *version, struct error *err);
