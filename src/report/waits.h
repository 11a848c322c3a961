// The WAITING sections of the summary, and the warning that threads outnumber cores.
#pragma once

#include "query/thread_times.h"
#include "query/waits.h"
#include "report/naming.h"

/// Each section has at most `most_rows`.
void waits_add_tables(struct naming *naming, const struct view *view, const struct waits *waits,
                      size_t most_rows);
void waits_warn_of_crowding(struct report *report, struct crowding crowding);
