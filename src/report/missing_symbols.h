// The notes on weight that lies in code without names.
#pragma once

#include "query/totals.h"
#include "report/report.h"

/// `self` is by label. A module is named if its share reaches the threshold.
void missing_symbols_add_notes(struct report *report, const struct view *view,
                               const struct tally *self);
