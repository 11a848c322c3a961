// Where did the time go?
#pragma once

#include "query/view.h"
#include "report/report.h"

MUST_USE bool summary_write(const struct view *view, const struct report_options *options,
                            struct sink *out, struct error *err);
