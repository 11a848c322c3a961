// Hangs, hitches and thermal states, as the timeline lists them.
#pragma once

#include "query/intervals.h"
#include "report/report.h"

#define EVENT_KINDS (INTERVAL_THERMAL + 1)
/// The longest hangs are held against the CPU time of their thread.
enum { JUDGED_HANGS = 20 };

struct events {
    const struct selection *selection;
    struct interval_list of_kind[EVENT_KINDS]; // Longest first; thermal states in order of time.
    int64_t hang_cpu_ns[JUDGED_HANGS];
};

void events_init(struct events *events, const struct selection *selection);
void events_deinit(struct events *events);
/// "hangs", "hitches" or "thermal state".
const char *events_name(enum interval_kind kind);
/// What marks the event in a chart.
char events_letter(const struct profile *profile, const struct interval *event);
void events_add_tables(struct report *report, const struct events *events);
/// Suggests the command that opens the hangs or, without any, the hitches.
void events_add_next(struct report *report, const struct events *events);
