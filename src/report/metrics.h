// MetricKit payloads, version by version.
#pragma once

#include "profile/metric_set.h"
#include "report/report.h"

/// `set` is finished.
MUST_USE bool metrics_write(const struct metric_set *set, const struct report_options *options,
                            struct sink *out, struct error *err);
/// One row for each bucket.
void metrics_write_csv(const struct metric_set *set, struct sink *out);
