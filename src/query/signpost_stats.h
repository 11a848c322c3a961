// How long named operations take.
#pragma once

#include "query/signposts.h"

/// So many values make a percentile more than another name for the maximum.
enum { VALUES_FOR_P95 = 20, VALUES_FOR_P99 = 100 };

/// Only whole intervals enter the figures. Those that cannot be given are UNKNOWN.
struct signpost_stats {
    const char *name; // Each of these three is empty where the members differ in it.
    const char *subsystem;
    const char *category;
    const char *group; // NULL without grouping, and for those that lack the argument.

    int64_t count;
    int64_t unfinished;
    int64_t without_begin;
    int64_t overlapping;
    int64_t events;

    int64_t total_ns;
    int64_t min_ns;
    int64_t mean_ns;
    int64_t stddev_ns; // Of a sample, so it needs two values.
    int64_t p50_ns;    // Percentiles are nearest-rank.
    int64_t p95_ns;
    int64_t p99_ns;
    int64_t max_ns;
    struct signpost_list intervals; // The whole ones, shortest first.
};

/// A zeroed value can be released.
struct signpost_table {
    ARRAY(struct signpost_stats) rows; // By total, largest first; then by events.
    struct arena arena;
};

/// Makes a row for each subsystem, category and name. A row may have only events. `group_by` is
/// NULL; or an argument, whose values split the rows; or "category" or "subsystem", to join them.
void signpost_table_init(struct signpost_table *table, const struct signpost_selection *selection,
                         const char *group_by);
void signpost_table_deinit(struct signpost_table *table);

/// The figures of all that is selected, together: use it after signposts_keep_named.
void signpost_stats_init(struct signpost_stats *stats, const struct signpost_selection *selection);
void signpost_stats_deinit(struct signpost_stats *stats);

/// True if it has intervals, whole or not.
static inline bool signpost_stats_has_intervals(const struct signpost_stats *stats)
{
    return stats->count + stats->unfinished + stats->without_begin + stats->overlapping > 0;
}
