// The steps from one report to the next that several reports suggest.
#pragma once

#include "report/naming.h"

/// Suggests `lines` for the label's function, and returns true, if its lines are known.
bool next_lines(struct naming *naming, const struct view *view, uint32_t label);
/// Suggests the inverted tree of the samples that pass through the label's function.
void next_callers(struct naming *naming, const struct view *view, uint32_t label);
/// Suggests the tree of those samples with system code shown.
void next_callees(struct naming *naming, const struct view *view, uint32_t label);
