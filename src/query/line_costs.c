#include "query/line_costs.h"

#include "base/memory.h"

struct gatherer {
    const struct view *view;
    const bool *wanted;
    struct totals *totals;
    struct sites sites;
};

static void visit(void *context, const struct path *path)
{
    struct gatherer *gatherer = context;
    totals_add(gatherer->totals, path);
    if (gatherer->wanted[path->labels[path->depth - 1]]) {
        sites_add(&gatherer->sites, gatherer->view, path, true);
    }
}

/// A frame or a site, by where it lies.
struct place {
    uint32_t label;
    const char *file;
    uint32_t line;
    uint32_t index;
};

static int compare_lines(const struct place *a, const struct place *b)
{
    int order = COMPARE(a->label, b->label);
    order = order != 0 || a->file == b->file ? order : strcmp(a->file, b->file);
    return order != 0 ? order : COMPARE(a->line, b->line);
}

static int compare_places(const void *left, const void *right)
{
    const struct place *a = left;
    const struct place *b = right;
    int order = compare_lines(a, b);
    return order != 0 ? order : COMPARE(a->index, b->index);
}

/// Totals come from a second view, in which each line is a label and all else is hidden.
static void gather_lines(struct line_costs *costs, const struct view *view, const bool *wanted)
{
    const struct profile *profile = view->selection.profile;
    CLEANUP(array_deinit) ARRAY(struct place) places = {0};
    for (uint32_t i = 1; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        if (wanted[view->frame_labels[i]]) {
            ARRAY_PUSH(&places, (struct place){view->frame_labels[i],
                                               profile_text(profile, frame->file), frame->line, i});
        }
    }
    ARRAY_SORT(&places, compare_places);
    CLEANUP(memory_release) uint32_t *frame_labels = memory_allocate(profile->frames.count, 4);
    for (size_t i = 0; i < places.count; i++) {
        const struct place *place = &places.items[i];
        if (i == 0 || compare_lines(place - 1, place) != 0) {
            string_id file = profile->frames.items[place->index].file;
            ARRAY_PUSH(&costs->lines, (struct line_cost){place->label, file, place->line});
        }
        frame_labels[place->index] = FIRST_OTHER_LABEL + (uint32_t)costs->lines.count - 1;
    }
    struct query query = *view->selection.query;
    query.flatten_recursion = false;
    struct view by_line = {.selection = view->selection, .frame_labels = frame_labels};
    by_line.selection.query = &query;
    ARRAY_EXTEND(&by_line.labels, FIRST_OTHER_LABEL + costs->lines.count);
    CLEANUP(totals_deinit) struct totals totals = {0};
    totals_gather(&totals, &by_line);
    array_deinit(&by_line.labels);
    size_t count = 0;
    for (size_t i = 0; i < costs->lines.count; i++) {
        costs->lines.items[count] = costs->lines.items[i];
        costs->lines.items[count].total = totals.total[FIRST_OTHER_LABEL + i];
        count += !tally_is_empty(totals.total[FIRST_OTHER_LABEL + i]);
    }
    costs->lines.count = count;
}

/// `sites` come heaviest first, and stay so within each line.
static void attach_sites(struct line_costs *costs, const struct profile *profile,
                         const struct site_list *sites)
{
    CLEANUP(array_deinit) ARRAY(struct place) places = {0};
    for (uint32_t i = 0; i < sites->count; i++) {
        const struct site *site = &sites->items[i];
        ARRAY_PUSH(&places,
                   (struct place){site->label, profile_text(profile, site->file), site->line, i});
    }
    ARRAY_SORT(&places, compare_places);
    for (size_t i = 0; i < costs->lines.count; i++) {
        struct line_cost *line = &costs->lines.items[i];
        struct place place = {line->label, profile_text(profile, line->file), line->line};
        line->first_site = costs->sites.count;
        while (costs->sites.count < places.count &&
               compare_lines(&place, &places.items[costs->sites.count]) == 0) {
            struct site site = sites->items[places.items[costs->sites.count].index];
            ARRAY_PUSH(&costs->sites, site);
            tally_add(&line->self, site.tally);
            line->site_count++;
        }
    }
}

void line_costs_init(struct line_costs *costs, const struct view *view, const bool *wanted)
{
    *costs = (struct line_costs){0};
    struct gatherer gatherer = {view, wanted, &costs->totals};
    totals_init(&costs->totals, view);
    sites_init(&gatherer.sites, view);
    view_walk(view, visit, &gatherer);
    totals_finish(&costs->totals);
    CLEANUP(array_deinit) struct site_list sites = {0};
    sites_list(&gatherer.sites, view, wanted, SITE_BY_LINE | SITE_BY_CALLEE, &sites);
    sites_deinit(&gatherer.sites);
    gather_lines(costs, view, wanted);
    attach_sites(costs, view->selection.profile, &sites);
}

void line_costs_deinit(struct line_costs *costs)
{
    array_deinit(&costs->lines);
    array_deinit(&costs->sites);
    totals_deinit(&costs->totals);
}
