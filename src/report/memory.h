// What reports on time say about memory, and what they share with `allocs`.
#pragma once

#include "query/allocations.h"
#include "query/buckets.h"
#include "report/naming.h"

/// The allocations of the runs whose samples were selected. If there are none, or the filters do
/// not apply to them, `was_recorded` is false.
void memory_lines_init(struct allocations *allocations, const struct selection *samples);
/// Adds the summary's MEMORY table.
void memory_lines_add(struct report *report, const struct allocations *allocations);
/// Fills `out` with the live bytes in each bucket, and returns the most; 0 if they are not known.
int64_t memory_chart(struct report *report, const struct allocations *allocations,
                     const struct buckets *buckets, int64_t *out);

/// "parse.c:12", or null.
struct value memory_place(struct document *document, const struct allocation_site *site);
/// The site's function, and its module if that has no symbols.
struct value memory_function(struct naming *naming, const struct allocations *allocations,
                             const struct allocation_site *site);
