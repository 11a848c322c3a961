// What `gauges` reads of a process and its descendants, as plain values.
#pragma once

#include "base/array.h"
#include "base/str.h"

enum { UNMEASURED = -1, PROCESS_NAME_BYTES = 64 };

enum counter {
    COUNTER_CPU, // In nanoseconds. The others are in bytes.
    COUNTER_READ,
    COUNTER_WRITTEN,
    COUNTER_RECEIVED,
    COUNTER_SENT,
    COUNTER_COUNT,
};

enum gauge { GAUGE_CPU, GAUGE_MEMORY, GAUGE_DISK, GAUGE_NETWORK, GAUGE_COUNT };

/// One interval. Any figure but the times may be UNMEASURED.
struct reading {
    int64_t time_ns; // Of its end, since the watch began.
    int64_t interval_ns;
    int64_t amounts[COUNTER_COUNT];
    int64_t memory_bytes;
    int64_t threads;
    int64_t processes;
};

/// A limit is in percent of a core, in bytes, or in bytes a second.
struct alarm {
    enum gauge gauge;
    double limit;
    double peak;
    int64_t start_ns;
    int64_t end_ns;
};

/// A zeroed log with a `pid` and `limits` is ready.
struct gauge_log {
    int64_t pid;
    char name[PROCESS_NAME_BYTES];
    double limits[GAUGE_COUNT]; // Negative for none.
    int64_t patience_ns;        // How long a value may stay above its limit.

    int64_t count;
    struct reading total; // All intervals as one, with the highest memory, threads and processes.
    double peaks[GAUGE_COUNT];
    struct alarm spells[GAUGE_COUNT]; // The time above the limit that still lasts, if `end_ns` > 0.
    ARRAY(struct alarm) alarms;       // Spells that were too long, and are over.

    const char *ending; // "exit", "time_limit" or "interrupt".
    int64_t status;     // UNMEASURED for a process that we did not start.
};

/// The names of the gauges in options and JSON.
extern const char *const gauge_names[GAUGE_COUNT];

/// A counter's amount in a second; for the CPU, in percent of a core. Negative if unmeasured.
double reading_rate(const struct reading *reading, enum counter counter);
/// In the unit of the gauge's limit. Negative if unmeasured.
double reading_level(const struct reading *reading, enum gauge gauge);

/// Returns a bit for each gauge whose alarm begins with this reading.
unsigned gauge_log_add(struct gauge_log *log, const struct reading *reading);
bool gauge_log_is_alarmed(const struct gauge_log *log, enum gauge gauge);
/// Ends the spells that still last.
void gauge_log_finish(struct gauge_log *log);
void gauge_log_deinit(struct gauge_log *log);
