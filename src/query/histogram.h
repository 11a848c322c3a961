// Percentiles of merged histograms, and whether two versions differ by more than noise.
#pragma once

#include "profile/metric_set.h"

/// The buckets prove that the value lies from `low_ns` to `high_ns`. `middle_ns` is an estimate.
struct bucket_bounds {
    int64_t low_ns;
    int64_t high_ns;
    int64_t middle_ns;
};

/// The nearest-rank percentile, from 1 to 100, where 100 is the maximum. False if the histogram has
/// too few values: p95 needs 20 and p99 needs 100.
MUST_USE bool histogram_percentile(const struct metric_series *histogram, unsigned percent,
                                   struct bucket_bounds *out);
/// True if the percentile's 95% confidence intervals, widened to whole buckets, do not meet.
bool histogram_percentiles_differ(const struct metric_series *a, const struct metric_series *b,
                                  unsigned percent);
/// The histogram of that signpost or quantity, such as "LoadFeed" or "launch", in the newest
/// version that has it, or NULL. The set is finished, and split by version alone. `*matches` is
/// more than 1 if several categories have the name.
const struct metric_series *histogram_find_newest(const struct metric_set *set, const char *name,
                                                  size_t *matches);

double figure_mean(const struct metric_series *figure);
/// True if the means are further apart than their payloads' spread explains, at about 95%.
bool figure_means_differ(const struct metric_series *a, const struct metric_series *b);
