#include "query/histogram.h"

#include <math.h>

#define Z_95 1.96

static int compare_ends(const void *a, const void *b)
{
    return COMPARE(((const struct histogram_bucket *)a)->end_ns,
                   ((const struct histogram_bucket *)b)->end_ns);
}

/// `rank` is from 1 to the sum of the counts.
static const struct histogram_bucket *bucket_at(const struct histogram_bucket *buckets,
                                                int64_t rank)
{
    while (rank > buckets->count) {
        rank -= buckets++->count;
    }
    return buckets;
}

/// Were each value at its bucket's start, the one of that rank would be the least it can be.
static int64_t least_at(const struct metric_series *histogram, int64_t rank)
{
    return bucket_at(histogram->buckets.items, rank)->start_ns;
}

/// Devices may choose different buckets, so the order of the ends is not that of the starts.
static int64_t most_at(const struct metric_series *histogram, int64_t rank)
{
    CLEANUP(array_deinit) ARRAY(struct histogram_bucket) by_end = {0};
    for (size_t i = 0; i < histogram->buckets.count; i++) {
        ARRAY_PUSH(&by_end, histogram->buckets.items[i]);
    }
    ARRAY_SORT(&by_end, compare_ends);
    return by_end.count == 0 ? 0 : bucket_at(by_end.items, rank)->end_ns;
}

static int64_t rank_of(const struct metric_series *histogram, unsigned percent)
{
    return (int64_t)(((wide_sum)histogram->count * percent + 99) / 100);
}

bool histogram_percentile(const struct metric_series *histogram, unsigned percent,
                          struct bucket_bounds *out)
{
    int64_t needed = percent > 50 && percent < 100 ? 100 / (100 - percent) : 1;
    if (histogram->count < needed) {
        return false;
    }
    out->low_ns = least_at(histogram, rank_of(histogram, percent));
    out->high_ns = most_at(histogram, rank_of(histogram, percent));
    out->middle_ns = out->low_ns + (out->high_ns - out->low_ns) / 2;
    return true;
}

/// The number of values below a percentile is binomial. Where the interval reaches past the first
/// or the last value, it has no bound on that side.
static struct bucket_bounds confidence_interval(const struct metric_series *histogram,
                                                unsigned percent)
{
    double share = percent / 100.0;
    int64_t margin = (int64_t)ceil(Z_95 * sqrt((double)histogram->count * share * (1 - share)));
    int64_t rank = rank_of(histogram, percent);
    return (struct bucket_bounds){
        rank > margin ? least_at(histogram, rank - margin) : 0,
        margin <= histogram->count - rank ? most_at(histogram, rank + margin) : INT64_MAX};
}

bool histogram_percentiles_differ(const struct metric_series *a, const struct metric_series *b,
                                  unsigned percent)
{
    if (a->count == 0 || b->count == 0) {
        return false;
    }
    struct bucket_bounds x = confidence_interval(a, percent);
    struct bucket_bounds y = confidence_interval(b, percent);
    return x.high_ns < y.low_ns || y.high_ns < x.low_ns;
}

const struct metric_series *histogram_find_newest(const struct metric_set *set, const char *name,
                                                  size_t *matches)
{
    const struct metric_series *newest = NULL;
    *matches = 0;
    for (size_t i = 0; i < set->series.count; i++) {
        const struct metric_series *series = &set->series.items[i];
        if (!series->is_histogram || strcmp(metric_series_name(set, series), name) != 0) {
            continue;
        }
        if (newest == NULL || series->key.cohort > newest->key.cohort) {
            newest = series;
            *matches = 0;
        }
        *matches += series->key.cohort == newest->key.cohort;
    }
    return newest;
}

double figure_mean(const struct metric_series *figure)
{
    const double ns_per_hour = 3600e9;
    return (double)figure->sum / (double)figure->weight *
           (figure->unit == FIGURE_NS_PER_H ? ns_per_hour : 1);
}

/// For a rate, this is the spread of the payloads' own rates around the overall one.
static double variance_of_mean(const struct metric_series *figure)
{
    double count = (double)figure->count;
    double mean = figure_mean(figure);
    return fabs(figure->squares / count - mean * mean) / (count - 1);
}

bool figure_means_differ(const struct metric_series *a, const struct metric_series *b)
{
    // Student's t at 95%, by the payloads of the smaller side; a little above it from 10 on.
    static const double limits[] = {0, 0, 12.71, 4.31, 3.19, 2.78, 2.58, 2.45, 2.37, 2.31};
    int64_t fewest = SMALLER(a->count, b->count);
    if (fewest < 2) {
        return false;
    }
    double limit =
        fewest < (int64_t)COUNT_OF(limits) ? limits[fewest] : Z_95 + 3.1 / (double)fewest;
    return fabs(figure_mean(a) - figure_mean(b)) >
           limit * sqrt(variance_of_mean(a) + variance_of_mean(b));
}
