// Source code, annotated with what each line costs.
#pragma once

#include "query/view.h"
#include "report/report.h"

struct lines_options {
    struct text_list functions; // Without any, those with the most self weight.
    struct text_list sources;
};

MUST_USE bool lines_write(const struct view *view, struct lines_options wishes,
                          const struct report_options *options, struct sink *out,
                          struct error *err);
