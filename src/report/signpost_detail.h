// One name of a signpost up close: its histogram, its slowest instances, and what lies inside it.
#pragma once

#include "query/signpost_nesting.h"
#include "report/signpost_rows.h"

/// A zeroed value can be released.
struct signpost_detail {
    const struct signpost_figures *figures;
    struct signpost_stats all; // Of every group together.
    struct signpost_nesting nesting;
};

void signpost_detail_init(struct signpost_detail *detail, const struct signpost_figures *figures);
void signpost_detail_deinit(struct signpost_detail *detail);
void signpost_detail_add(struct report *report, const struct signpost_detail *detail);
