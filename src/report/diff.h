// What changed, and is it more than noise?
#pragma once

#include "compare/comparison.h"
#include "report/report.h"

/// `options->files` are those of the side AFTER, or none if they are not kept.
MUST_USE bool diff_write(const struct comparison *comparison, const struct report_options *options,
                         struct sink *out, struct error *err);
