// The little statistics that comparing runs needs. docs/statistics.md gives the reasons.
#pragma once

#include <stdbool.h>
#include <stddef.h>

/// One quantity, measured once in each run, in the order of the runs.
struct series {
    const double *values;
    size_t count;
    /// The variance that sampling alone gives to one value. 0 for what is measured exactly.
    double sampling_variance;
};

double series_mean(struct series series);
double series_median(struct series series);
/// With n - 1 in the divisor; 0 for a single value.
double series_deviation(struct series series);

/// The value that Student's t exceeds in size with probability `alpha`.
double student_critical(double alpha, double degrees);

/// A mean or a difference of means, with what its interval is made from.
struct estimate {
    double value;
    double error;          // Its standard error, from the variation between runs.
    double degrees;        // Of freedom of `error`; 0 if there were too few runs to tell.
    double sampling_error; // The standard error that sampling alone would give.
};

struct estimate estimate_mean(struct series series);
/// `after` less `before`. Paired series are equally long, and were run in turns.
struct estimate estimate_difference(struct series before, struct series after, bool is_paired);
/// Half the width of the interval that misses the truth with probability `alpha`.
double estimate_half_width(struct estimate estimate, double alpha);
/// By what factor the number of runs must grow for the half width to fall below `distance`.
/// INFINITY if no sensible number would do.
double estimate_growth_needed(struct estimate estimate, double alpha, double distance);
