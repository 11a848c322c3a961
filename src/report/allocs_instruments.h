// The tables of `allocs` that only Instruments' data fills. Each shows at most `rows`.
#pragma once

#include "query/allocations.h"
#include "report/naming.h"

void allocs_add_categories(struct naming *naming, const struct allocations *all, size_t rows);
void allocs_add_regions(struct report *report, const struct allocations *all, size_t rows);
