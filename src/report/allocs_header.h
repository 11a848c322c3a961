// How the report on allocations begins: the totals, and how far to trust them.
#pragma once

#include "query/allocations.h"
#include "report/report.h"

/// `shows_leaks` is true where the leaks are the subject, or the only figures.
void allocs_header_add(struct report *report, const struct allocations *allocations,
                       bool shows_leaks);
/// Unlike value_weight, it takes a negative figure for what it says.
struct value allocs_bytes(struct document *document, int64_t bytes);
