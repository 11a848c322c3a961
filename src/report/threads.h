// Who ran, who waited, and on what.
#pragma once

#include "query/view.h"
#include "report/report.h"

MUST_USE bool threads_write(const struct view *view, const struct report_options *options,
                            struct sink *out, struct error *err);
