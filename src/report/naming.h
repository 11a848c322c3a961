// Names as reports show them: shortened, but never so far that one could stand for two functions.
#pragma once

#include "query/sites.h"
#include "report/report.h"

/// Lasts for one build of a report. Set `report` and `profile`; the rest starts zeroed.
struct naming {
    struct report *report;
    const struct profile *profile;
    struct key_table known;        // The addresses of the names that were shortened...
    ARRAY(const char *) shortened; // ...and the result for each.
    size_t comparisons;
};

void naming_deinit(struct naming *naming);
/// `name` must outlive the document. What is returned works as a NAME on the command line.
const char *naming_shorten(struct naming *naming, const char *name);
/// Whole for programs, and shortened for people.
struct value naming_value(struct naming *naming, const char *name);
/// What selects the label's functions as a NAME: whole in JSON, else shortened.
const char *naming_argument(struct naming *naming, const struct label *label);
/// "93% in malloc, free", for sites that come heaviest first and weigh `whole` together. The share
/// is that of the callees that are named. Null if none is worth naming.
struct value naming_callees(struct naming *naming, const struct site *sites, size_t count,
                            int64_t whole);
