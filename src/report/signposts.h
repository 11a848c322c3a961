// How long named operations take.
#pragma once

#include "query/query.h"
#include "report/report.h"

struct signposts_request {
    const char *name;     // May be NULL.
    const char *group_by; // May be NULL.
    struct text_list where;
    bool has_threshold; // Without one, no row is too light to show.
};

MUST_USE bool signposts_write(const struct profile *profile, const struct query *query,
                              const struct signposts_request *request,
                              const struct report_options *options, struct sink *out,
                              struct error *err);
