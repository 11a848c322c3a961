#include "query/allocations.h"

#include "query/runtime_blocks.h"

/// Sites while they are gathered.
struct site_table {
    struct allocation_sites *sites;
    struct hash_index index;
    ARRAY(int64_t) heaviest; // The bytes of the entry that gave each its stack and callee.
};

struct gatherer {
    struct allocations *out;
    const struct profile *profile;
    struct site_table sites;
    struct site_table leaks;
    struct frame_list frames;
};

static void gatherer_deinit(struct gatherer *gatherer)
{
    hash_index_deinit(&gatherer->sites.index);
    array_deinit(&gatherer->sites.heaviest);
    hash_index_deinit(&gatherer->leaks.index);
    array_deinit(&gatherer->leaks.heaviest);
    array_deinit(&gatherer->frames);
}

/// A nameless function goes by its module.
static const char *callee_name(const struct profile *profile, frame_id frame)
{
    const struct function *callee = profile_function_of(profile, frame);
    return profile_text(profile, callee->is_unnamed && callee->module.index != 0 ? callee->module
                                                                                 : callee->name);
}

/// Charges the entry to its innermost frame that the view shows, and leaves its stack in `frames`.
static struct allocation_site locate(struct gatherer *gatherer, const struct heap_entry *entry)
{
    const struct profile *profile = gatherer->profile;
    const struct view *view = &gatherer->out->view;
    struct frame_list *frames = &gatherer->frames;
    frames->count = 0;
    stack_append_frames(&profile->stacks, entry->stack, frames);
    struct allocation_site site = {frames->count == 0 ? NO_STACK_LABEL : SYSTEM_CODE_LABEL,
                                   .stack = entry->stack};
    frame_id shown = {0};
    frame_id callee = {0};
    for (size_t i = 0; i < frames->count && shown.index == 0; i++) {
        uint32_t label = view->frame_labels[frames->items[i].index];
        if (label >= FIRST_OTHER_LABEL) {
            site.label = label;
            shown = frames->items[i];
        } else if (label == FRAME_HIDDEN) {
            callee = frames->items[i];
        }
    }
    site.function = view->labels.items[site.label].name;
    site.module = view->labels.items[site.label].module;
    site.file = profile_text(profile, profile->frames.items[shown.index].file);
    site.line = profile->frames.items[shown.index].line;
    site.callee =
        callee_name(profile, shown.index == 0 && frames->count > 0 ? frames->items[0] : callee);
    site.category = "";
    return site;
}

static bool is_same_site(const struct allocation_site *a, const struct allocation_site *b)
{
    return a->label == b->label && a->line == b->line && a->is_mapping == b->is_mapping &&
           strcmp(a->file, b->file) == 0 && strcmp(a->category, b->category) == 0;
}

static void add_site(struct site_table *table, const struct allocation_site *site, int64_t bytes)
{
    uint64_t hash = hash_mix(hash_bytes(site->category, strlen(site->category)),
                             key_pair(site->label, site->line));
    struct hash_probe probe = hash_index_probe(&table->index, hash);
    for (uint32_t i = 0; hash_index_next(&table->index, &probe, &i);) {
        struct allocation_site *known = &table->sites->items[i];
        if (!is_same_site(known, site)) {
            continue;
        }
        for (size_t measure = 0; measure < HEAP_MEASURES; measure++) {
            heap_amount_add(&known->of[measure], site->of[measure]);
        }
        known->largest_brief_bytes = LARGER(known->largest_brief_bytes, site->largest_brief_bytes);
        if (bytes > table->heaviest.items[i]) {
            table->heaviest.items[i] = bytes;
            known->stack = site->stack;
            known->callee = site->callee;
        }
        return;
    }
    hash_index_insert(&table->index, probe, table->sites->count);
    ARRAY_PUSH(table->sites, *site);
    ARRAY_PUSH(&table->heaviest, bytes);
}

static void add_leak(struct gatherer *gatherer, const struct heap *heap,
                     const struct heap_entry *entry, struct allocation_site site)
{
    struct allocations *out = gatherer->out;
    struct heap_amount leaked = entry->of[HEAP_LEAKED];
    if (heap->source != HEAP_LEAKS && runtime_keeps_block(gatherer->profile, &gatherer->frames)) {
        heap_amount_add(&out->runtime, leaked);
        return;
    }
    site.category = profile_text(gatherer->profile, entry->category);
    site.of[HEAP_LEAKED] = leaked;
    add_site(&gatherer->leaks, &site, leaked.bytes);
    heap_amount_add(&out->total[HEAP_LEAKED], leaked);
    process_id process = gatherer->profile->threads.items[entry->thread.index].process;
    for (size_t i = 0; i < heap->tracks.count && out->has_all_exited; i++) {
        const struct heap_track *track = &heap->tracks.items[i];
        out->has_all_exited = track->process.index != process.index || track->has_exited;
    }
}

static void add_entry(struct gatherer *gatherer, const struct heap *heap,
                      const struct heap_entry *entry)
{
    struct allocations *out = gatherer->out;
    struct allocation_site site = locate(gatherer, entry);
    site.is_mapping = heap->source == HEAP_MAPPINGS;
    if (entry->of[HEAP_LEAKED].count + entry->of[HEAP_LEAKED].bytes > 0) {
        add_leak(gatherer, heap, entry, site);
    }
    if (heap->source == HEAP_LEAKS) {
        return;
    }
    site.largest_brief_bytes = entry->largest_brief_bytes;
    for (size_t measure = 0; measure < HEAP_MEASURES; measure++) {
        if (measure != HEAP_LEAKED) {
            site.of[measure] = entry->of[measure];
            heap_amount_add(&(site.is_mapping ? out->mapped : out->total)[measure],
                            entry->of[measure]);
        }
    }
    add_site(&gatherer->sites, &site, entry->of[HEAP_ALLOCATED].bytes);
    if (heap->source == HEAP_LIST && !out->has[HEAP_STATISTICS]) {
        ARRAY_PUSH(&out->categories,
                   (struct heap_category){entry->category, entry->of[HEAP_ALLOCATED],
                                          entry->of[HEAP_LIVE]});
    }
}

static int compare_sites(const struct allocation_site *a, const struct allocation_site *b)
{
    int order = strcmp(a->function, b->function);
    order = order != 0 ? order : strcmp(a->module, b->module);
    order = order != 0 ? order : strcmp(a->file, b->file);
    order = order != 0 ? order : COMPARE(a->line, b->line);
    order = order != 0 ? order : strcmp(a->category, b->category);
    return order != 0 ? order : COMPARE(a->is_mapping, b->is_mapping);
}

static int compare_ranks(const void *left, const void *right)
{
    const struct site_rank *a = left;
    const struct site_rank *b = right;
    int order = COMPARE(b->weight, a->weight);
    order = order != 0 ? order : COMPARE(b->second_weight, a->second_weight);
    return order != 0 ? order : compare_sites(a->site, b->site);
}

void allocation_sites_rank(const struct allocation_sites *sites, enum heap_measure measure,
                           bool by_count, struct site_ranking *out)
{
    for (size_t i = 0; i < sites->count; i++) {
        struct heap_amount amount = sites->items[i].of[measure];
        if (amount.count > 0 || amount.bytes > 0) {
            ARRAY_PUSH(out,
                       (struct site_rank){&sites->items[i], by_count ? amount.count : amount.bytes,
                                          by_count ? amount.bytes : amount.count});
        }
    }
    ARRAY_SORT(out, compare_ranks);
}

static int compare_category_names(const void *a, const void *b)
{
    return COMPARE(((const struct heap_category *)a)->name.index,
                   ((const struct heap_category *)b)->name.index);
}

static int compare_categories(const void *left, const void *right)
{
    const struct heap_category *a = left;
    const struct heap_category *b = right;
    int order = COMPARE(b->live.bytes, a->live.bytes);
    order = order != 0 ? order : COMPARE(b->allocated.bytes, a->allocated.bytes);
    return order != 0 ? order : compare_category_names(a, b);
}

static void merge_categories(struct allocations *out)
{
    struct heap_category *items = out->categories.items;
    ARRAY_SORT(&out->categories, compare_category_names);
    size_t count = 0;
    for (size_t i = 0; i < out->categories.count; i++) {
        if (count > 0 && items[count - 1].name.index == items[i].name.index) {
            heap_amount_add(&items[count - 1].allocated, items[i].allocated);
            heap_amount_add(&items[count - 1].live, items[i].live);
        } else {
            items[count++] = items[i];
        }
    }
    out->categories.count = count;
    ARRAY_SORT(&out->categories, compare_categories);
}

static int compare_regions(const void *left, const void *right)
{
    const struct heap_region *a = left;
    const struct heap_region *b = right;
    int order = COMPARE(b->dirty_bytes, a->dirty_bytes);
    order = order != 0 ? order : COMPARE(b->resident_bytes, a->resident_bytes);
    return order != 0 ? order : COMPARE(a->type.index, b->type.index);
}

static void add_tracks(struct allocations *out, const struct heap *heap)
{
    for (size_t i = 0; i < heap->tracks.count && heap->source == HEAP_TRACED; i++) {
        const struct heap_track *track = &heap->tracks.items[i];
        if (!out->view.selection.keeps_process[track->process.index]) {
            continue;
        }
        out->process_count++;
        if (track->peak_bytes > out->peak_bytes) {
            out->track = track;
            out->peak_bytes = track->peak_bytes;
            out->peak_ns = track->peak_ns;
        }
    }
}

/// A list may hold only the live blocks, so the statistics give the totals where there are any.
static void add_aggregates(struct allocations *out)
{
    if (out->has[HEAP_STATISTICS]) {
        out->total[HEAP_ALLOCATED] = out->total[HEAP_LIVE] = (struct heap_amount){0};
    }
    for (size_t i = 0; i < out->view.selection.parts.count; i++) {
        const struct heap *heap = out->view.selection.parts.items[i].heap;
        heap_amount_add(&out->total[HEAP_ALLOCATED], heap->all.allocated);
        heap_amount_add(&out->total[HEAP_LIVE], heap->all.live);
        heap_amount_add(&out->mapped[HEAP_ALLOCATED], heap->mapped.allocated);
        heap_amount_add(&out->mapped[HEAP_LIVE], heap->mapped.live);
        for (size_t j = 0; j < heap->categories.count; j++) {
            ARRAY_PUSH(&out->categories, heap->categories.items[j]);
        }
        for (size_t j = 0; j < heap->regions.count; j++) {
            ARRAY_PUSH(&out->regions, heap->regions.items[j]);
        }
        add_tracks(out, heap);
    }
    merge_categories(out);
    ARRAY_SORT(&out->regions, compare_regions);
}

static void mark_unknowns(struct allocations *out)
{
    const bool *has = out->has;
    out->knows[HEAP_BRIEF] = has[HEAP_TRACED];
    out->knows[HEAP_LEAKED] = has[HEAP_TRACED] || has[HEAP_LEAKS];
    out->knows[HEAP_LIVE] = has[HEAP_TRACED] || has[HEAP_LIST] || has[HEAP_STATISTICS];
    out->knows[HEAP_ALLOCATED] = out->knows[HEAP_LIVE] || has[HEAP_TREE];
    out->knows_mapped = has[HEAP_MAPPINGS] || has[HEAP_STATISTICS];
    for (size_t measure = 0; measure < HEAP_MEASURES; measure++) {
        if (!out->knows[measure]) {
            out->total[measure] = (struct heap_amount){UNKNOWN, UNKNOWN};
        }
    }
    if (!out->view.selection.has_counts && !has[HEAP_STATISTICS]) {
        out->total[HEAP_ALLOCATED].count = UNKNOWN;
    }
}

bool allocations_init(struct allocations *allocations, const struct profile *profile,
                      const struct query *query, struct error *err)
{
    *allocations = (struct allocations){.query = *query, .peak_bytes = UNKNOWN, .peak_ns = UNKNOWN};
    allocations->query.metric = METRIC_HEAP;
    allocations->query.allows_idle = false;
    if (!heaps_were_recorded(profile, query)) {
        return true;
    }
    if (!view_init(&allocations->view, profile, &allocations->query, err)) {
        return false;
    }
    const struct selection *selection = &allocations->view.selection;
    allocations->was_recorded = allocations->has_all_exited = true;
    for (size_t i = 0; i < selection->parts.count; i++) {
        allocations->has[selection->parts.items[i].heap->source] = true;
        allocations->is_estimate |= selection->parts.items[i].heap->interval_bytes > 0;
    }
    CLEANUP(gatherer_deinit)
    struct gatherer gatherer = {allocations, profile, {&allocations->sites}, {&allocations->leaks}};
    for (struct sample_cursor at = {0}; selection_next(selection, &at);) {
        const struct heap *heap = selection->parts.items[at.part].heap;
        add_entry(&gatherer, heap, &heap->entries.items[at.next - 1]);
    }
    add_aggregates(allocations);
    mark_unknowns(allocations);
    return true;
}

void allocations_deinit(struct allocations *allocations)
{
    array_deinit(&allocations->sites);
    array_deinit(&allocations->leaks);
    array_deinit(&allocations->categories);
    array_deinit(&allocations->regions);
    view_deinit(&allocations->view);
}

void heap_track_chart(const struct heap_track *track, int64_t start_ns, int64_t width_ns,
                      size_t count, int64_t *out)
{
    int64_t level = 0;
    size_t next = 0;
    for (size_t column = 0; column < count; column++) {
        int64_t from_ns = start_ns + (int64_t)column * width_ns;
        for (; next < track->steps.count && track->steps.items[next].time_ns < from_ns; next++) {
            level = track->steps.items[next].last_bytes;
        }
        out[column] = level;
        for (size_t i = next;
             i < track->steps.count && track->steps.items[i].time_ns < from_ns + width_ns; i++) {
            out[column] = LARGER(out[column], track->steps.items[i].most_bytes);
        }
    }
}
