// How long does it take, against a saved baseline?
#pragma once

#include "compare/timings.h"
#include "report/report.h"

/// A zeroed value can be released.
struct measurement {
    struct timings timings;
    struct judgement_list judgements;
    const char *saved_to; // The baseline that was written, or NULL.
    struct warning_list warnings;
};

void measurement_deinit(struct measurement *measurement);
MUST_USE bool measure_write(const struct measurement *measurement,
                            const struct report_options *options, struct sink *out,
                            struct error *err);
