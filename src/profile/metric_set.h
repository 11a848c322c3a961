// Figures that arrive aggregated, as MetricKit's do, merged by app version. Its size depends on how
// many versions, names and buckets there are, not on the number of payloads.
#pragma once

#include "base/string_table.h"
#include "base/warning.h"

/// Holds the sum of any number of 64-bit values, so the order of adding does not matter.
typedef __int128 wide_sum;

enum figure_unit {
    FIGURE_NS,
    FIGURE_BYTES,
    FIGURE_COUNT,
    FIGURE_NS_PER_S, // Time spent in hitches.
    FIGURE_NS_PER_H, // Time spent in hangs, for each hour in the foreground.
};

/// Whose figures they are. Only the fields that the set is split by are filled, beside `version`.
struct cohort {
    string_id version;
    string_id build;
    string_id device;
    string_id system;
};

/// Both bounds belong to it.
struct histogram_bucket {
    int64_t start_ns;
    int64_t end_ns;
    int64_t count;
};

struct series_key {
    uint32_t cohort;    // Index into `cohorts`.
    string_id signpost; // 0 for what the system measures.
    string_id category; // The signpost's.
    string_id quantity; // "duration" for a signpost's histogram; else "launch", "cpu_time"...
};

/// A histogram of durations, or a figure that each payload gives once.
struct metric_series {
    struct series_key key;
    bool is_histogram;
    enum figure_unit unit;
    int64_t count; // Of durations; for a figure, of payloads.
    /// Once the set is finished they are in order of start, then of end. They may overlap.
    ARRAY(struct histogram_bucket) buckets;
    struct hash_index bucket_index;
    // A figure's mean is sum / weight. Each payload weighs 1, except in a rate.
    wide_sum sum;
    wide_sum weight;
    double squares; // The sum of each payload's value squared.
};

struct cohort_entry {
    struct cohort cohort;
    int64_t payload_count;
};

/// A zeroed set is empty.
struct metric_set {
    struct string_table strings;
    ARRAY(struct cohort_entry) cohorts;
    /// Once finished: by signpost, category and quantity, then by device, system, and version from
    /// the oldest.
    ARRAY(struct metric_series) series;
    int64_t payload_count;
    int64_t skipped_count;    // Payloads that could not be read.
    int64_t unread_count;     // Histograms and figures left out for a number or unit in doubt.
    int64_t diagnostic_count; // Payloads of diagnostics, which hold no metrics.
    struct warning_list warnings;

    struct hash_index cohort_index;
    struct hash_index series_index;
};

uint32_t metric_set_intern_cohort(struct metric_set *set, struct cohort cohort);
/// The result moves when another series is added.
struct metric_series *metric_set_intern_series(struct metric_set *set, struct series_key key);
void metric_series_add_bucket(struct metric_series *series, struct histogram_bucket bucket);
/// Sorts cohorts, series and buckets. Nothing can be added afterwards.
void metric_set_finish(struct metric_set *set);
void metric_set_deinit(struct metric_set *set);

static inline const char *metric_set_text(const struct metric_set *set, string_id id)
{
    return string_table_get(&set->strings, id).chars;
}

static inline const struct cohort *metric_series_cohort(const struct metric_set *set,
                                                        const struct metric_series *series)
{
    return &set->cohorts.items[series->key.cohort].cohort;
}

/// A signpost's name, or else the quantity.
static inline const char *metric_series_name(const struct metric_set *set,
                                             const struct metric_series *series)
{
    return metric_set_text(set, series->key.signpost.index != 0 ? series->key.signpost
                                                                : series->key.quantity);
}
