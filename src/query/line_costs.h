// What each source line of some functions costs: by itself, and with all that it calls.
#pragma once

#include "query/sites.h"

struct line_cost {
    uint32_t label;
    string_id file;     // 0 if unknown.
    uint32_t line;      // 0 if unknown.
    struct tally self;  // With the hidden calls that it makes.
    struct tally total; // A line counts once per sample.
    /// Its sites, heaviest first, are so many from `first_site` on.
    size_t first_site;
    size_t site_count;
};

struct line_costs {
    ARRAY(struct line_cost) lines; // Those with samples, by label, file and line.
    struct site_list sites;
    struct totals totals; // Of all labels.
};

/// `wanted` is by label.
void line_costs_init(struct line_costs *costs, const struct view *view, const bool *wanted);
void line_costs_deinit(struct line_costs *costs);
