// Where inside a function its self weight lies: on which source lines, and in which hidden calls.
#pragma once

#include "query/totals.h"

struct site {
    uint32_t label;
    string_id file; // 0 if unknown.
    uint32_t line;
    function_id callee; // The hidden function that the line called, or 0 for the line itself.
    struct tally tally;
};

struct site_list {
    ARRAY_FIELDS(struct site);
};

struct sites {
    struct tally *of_frames;     // By leaf frame, for what has no callee.
    struct key_table keys;       // Pairs of leaf frame and callee...
    ARRAY(struct tally) tallies; // ...and the weight of each.
};

void sites_init(struct sites *sites, const struct view *view);
/// Without `keeps_callee`, the weight counts for the line itself, which is much faster.
void sites_add(struct sites *sites, const struct view *view, const struct path *path,
               bool keeps_callee);
void sites_deinit(struct sites *sites);

enum site_detail { SITE_BY_LINE = 1, SITE_BY_CALLEE = 2 };

/// Fills `out` with the sites of the labels for which `wanted` is set, or of all if it is NULL.
/// What `detail` does not name is merged and left 0. They come by label, and heaviest first.
void sites_list(const struct sites *sites, const struct view *view, const bool *wanted,
                unsigned detail, struct site_list *out);
/// The index of the label's first site, or the list's count.
size_t site_list_find(const struct site_list *list, uint32_t label);
/// The callee's name, or its module's if it has none. Empty for the line itself.
const char *site_callee_name(const struct profile *profile, const struct site *site);
