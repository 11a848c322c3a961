// The signposts of the category PointsOfInterest, as the timeline lists them.
#pragma once

#include "query/buckets.h"
#include "query/signposts.h"
#include "report/report.h"

struct points_of_interest {
    struct signpost_selection selection;
    size_t other_signposts; // Of other categories.
};

void points_of_interest_init(struct points_of_interest *points, const struct selection *samples);
void points_of_interest_deinit(struct points_of_interest *points);
/// Sets a letter for each bucket that holds one: `*` for an event, and `=` for an interval.
void points_of_interest_mark(const struct points_of_interest *points, const struct buckets *buckets,
                             char *letters);
void points_of_interest_add_table(struct report *report, const struct points_of_interest *points);
