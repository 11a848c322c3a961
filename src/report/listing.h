// What `lines` shows: the chosen functions, their lines, and the text of each.
#pragma once

#include "query/line_costs.h"
#include "report/lines.h"
#include "report/sources.h"

struct listed_line {
    const struct line_cost *cost;
    const struct source_text *source; // NULL for a line below the threshold.
    size_t rank; // In the order in which a budget keeps lines. SIZE_MAX below the threshold.
};

struct listed_function {
    uint32_t label;
    struct listed_line *lines; // By file and line.
    size_t line_count;
};

struct listing {
    const struct view *view;
    bool is_chosen; // By --function.
    struct line_costs costs;
    struct sources sources;
    ARRAY(struct listed_function) functions; // Heaviest first.
    size_t candidates;                       // How many functions there were to choose from.
    struct warning_list warnings;
    struct arena arena;
};

MUST_USE bool listing_init(struct listing *listing, const struct view *view,
                           struct lines_options wishes, const struct report_options *options,
                           struct error *err);
void listing_deinit(struct listing *listing);
