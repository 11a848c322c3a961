// The call tree, from the root or from the leaves.
#pragma once

#include "query/view.h"
#include "report/report.h"

MUST_USE bool tree_write(const struct view *view, bool is_inverted,
                         const struct report_options *options, struct sink *out, struct error *err);
