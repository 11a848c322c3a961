// Weight over time, the busiest windows, and hangs, hitches and thermal state.
#pragma once

#include "query/view.h"
#include "report/report.h"

MUST_USE bool timeline_write(const struct view *view, const struct report_options *options,
                             struct sink *out, struct error *err);
