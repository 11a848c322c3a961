#include "compare/comparison.h"

#include "query/allocations.h"
#include "query/signpost_stats.h"
#include "query/totals.h"

enum { LISTED_NAME_BYTES = 200 };

/// Where a measured value goes.
struct slot {
    struct comparison *comparison;
    enum side_id side;
    size_t run;
};

static void put(struct slot slot, struct quantity_key key, double value, double variance)
{
    struct quantity *quantity = quantities_intern(&slot.comparison->quantities, key);
    observed_add(&quantity->sides[slot.side], slot.run, value, variance);
}

int64_t comparison_samples(const struct selection *selection, struct tally tally)
{
    return selection->has_counts ? tally.samples : selection->unit == UNIT_COUNT ? tally.weight : 0;
}

static void put_tally(struct slot slot, struct quantity_key key, const struct selection *selection,
                      struct tally tally)
{
    if (tally.weight > 0) {
        key.unit = selection->unit;
        put(slot, key, (double)tally.weight,
            sampling_variance(tally.weight, comparison_samples(selection, tally),
                              selection->weight));
    }
}

bool comparison_check_unit(const struct selection *selection, enum unit unit, struct error *err)
{
    return selection->unit == unit ||
           error_set(err, ERROR_INPUT,
                     "%s is in %s but the runs before it are in %s, and different units cannot be "
                     "compared; record both sides with the same instrument",
                     profile_file_of(selection->profile, selection->parts.items[0].table->run),
                     unit_name(selection->unit), unit_name(unit));
}

static const char *name_weight(const struct selection *selection)
{
    if (selection->unit != UNIT_NS && selection->unit != UNIT_CYCLES) {
        return "Weight";
    }
    return selection->query->metric == METRIC_WAIT ? "Waiting"
           : selection->is_wall_time               ? "Wall time"
                                                   : "CPU";
}

static bool observe_functions(struct slot slot, struct error *err)
{
    struct comparison *comparison = slot.comparison;
    struct side *side = &comparison->sides[slot.side];
    CLEANUP(run_view_deinit) struct run_view run = {0};
    if (!run_view_init(&run, side, slot.run, side->query.metric, err)) {
        return false;
    }
    const struct selection *selection = &run.view.selection;
    if (comparison->weight_name == NULL) {
        comparison->unit = selection->unit;
        comparison->weight_name = name_weight(selection);
    }
    if (!comparison_check_unit(selection, comparison->unit, err)) {
        return false;
    }
    if (strcmp(comparison->weight_name, name_weight(selection)) != 0) {
        warning_add(&comparison->warnings, SEVERITY_WARNING, "conditions_differ",
                    "some runs weigh waiting threads and others only CPU time, which can pass for "
                    "a change");
    }
    matching_apply(&comparison->matching, &run.view);
    CLEANUP(totals_deinit) struct totals totals = {0};
    totals_gather(&totals, &run.view);
    struct quantity_key whole = {GROUP_WHOLE, "all", "", "", selection->unit};
    quantities_intern(&comparison->quantities, whole);
    put_tally(slot, whole, selection, (struct tally){selection->weight, selection->samples});
    for (size_t i = NO_STACK_LABEL; i < run.view.labels.count; i++) {
        const struct label *label = &run.view.labels.items[i];
        put_tally(slot, (struct quantity_key){GROUP_SELF, label->name, label->module, ""},
                  selection, totals.self[i]);
        if (i >= FIRST_OTHER_LABEL) {
            put_tally(slot, (struct quantity_key){GROUP_TOTAL, label->name, label->module, ""},
                      selection, totals.total[i]);
        }
    }
    return true;
}

static void observe_waits(struct slot slot)
{
    struct side *side = &slot.comparison->sides[slot.side];
    CLEANUP(run_view_deinit) struct run_view run = {0};
    struct error none;
    bool has_waits = run_view_init(&run, side, slot.run, METRIC_WAIT, &none);
    // Our own recordings always look for waits, so there a run without any never waited.
    slot.comparison->recorded[GROUP_WAITS] +=
        has_waits || side->profile->origins.items[side_run(side, slot.run)->origin].repeats_runs;
    if (!has_waits) {
        return;
    }
    // Waiting for a core tells of the machine's load, not of the program.
    run.view.selection.keeps_state[STATE_RUNNABLE] = false;
    const struct selection *selection = &run.view.selection;
    matching_apply(&slot.comparison->matching, &run.view);
    CLEANUP(totals_deinit) struct totals totals = {0};
    totals_gather(&totals, &run.view);
    for (size_t i = NO_STACK_LABEL; i < run.view.labels.count; i++) {
        const struct label *label = &run.view.labels.items[i];
        struct quantity_key key = {GROUP_WAITS, label->full_name, "", "time", selection->unit};
        if (totals.self[i].weight > 0) {
            put(slot, key, (double)totals.self[i].weight, 0);
        }
    }
}

static void observe_signpost(struct slot slot, const struct signpost_stats *stats)
{
    CLEANUP(buffer_deinit) struct buffer log = {0};
    buffer_printf(&log, "%s %s", stats->subsystem, stats->category);
    struct quantity_key key = {GROUP_SIGNPOSTS, stats->name, buffer_text(&log), "count",
                               UNIT_COUNT};
    put(slot, key, (double)stats->count, 0);
    key.unit = UNIT_NS;
    key.can_be_unknown = true;
    const int64_t percentiles[] = {stats->p50_ns, stats->p95_ns};
    for (size_t i = 0; i < COUNT_OF(percentiles); i++) {
        key.measure = i == 0 ? "p50" : "p95";
        if (percentiles[i] != UNKNOWN) {
            put(slot, key, (double)percentiles[i], 0);
        }
    }
    if (slot.comparison->whole_of == GROUP_SIGNPOSTS) {
        put(slot, (struct quantity_key){GROUP_WHOLE, "all", "", "", UNIT_NS},
            (double)LARGER(stats->total_ns, 0), 0);
        slot.comparison->weight_name = "Time in signposts";
    }
}

static bool observe_signposts(struct slot slot, struct error *err)
{
    struct side *side = &slot.comparison->sides[slot.side];
    struct query query = side_query(side, slot.run);
    CLEANUP(signposts_deinit) struct signpost_selection selection = {0};
    if (!signposts_select(&selection, side->profile, &query, err)) {
        // A filter that was meant for the samples need not fit the signposts.
        return slot.comparison->whole_of != GROUP_SIGNPOSTS;
    }
    slot.comparison->recorded[GROUP_SIGNPOSTS] += selection.was_recorded;
    CLEANUP(signpost_table_deinit) struct signpost_table table = {0};
    signpost_table_init(&table, &selection, NULL);
    for (size_t i = 0; i < table.rows.count; i++) {
        const struct signpost_stats *stats = &table.rows.items[i];
        if (signpost_stats_has_intervals(stats)) {
            observe_signpost(slot, stats);
            side_warn_of_broken_intervals(side, stats->name,
                                          stats->unfinished + stats->overlapping);
        }
    }
    return true;
}

static void put_heap(struct slot slot, const char *name, const char *measure, int64_t value)
{
    enum unit unit = strcmp(measure, "count") == 0 ? UNIT_COUNT : UNIT_BYTES;
    if (value > 0) {
        put(slot, (struct quantity_key){GROUP_ALLOCATIONS, name, "", measure, unit}, (double)value,
            0);
    }
}

static bool observe_allocations(struct slot slot, struct error *err)
{
    struct comparison *comparison = slot.comparison;
    struct side *side = &comparison->sides[slot.side];
    struct query query = side_query(side, slot.run);
    CLEANUP(allocations_deinit) struct allocations all = {0};
    if (!allocations_init(&all, side->profile, &query, err)) {
        return comparison->whole_of != GROUP_ALLOCATIONS;
    }
    if (!all.was_recorded) {
        return true;
    }
    comparison->recorded[GROUP_ALLOCATIONS]++;
    side_take_warnings(side, &all.view.selection.warnings);
    put_heap(slot, "all", "count", all.total[HEAP_ALLOCATED].count);
    put_heap(slot, "all", "bytes", all.total[HEAP_ALLOCATED].bytes);
    put_heap(slot, "all", "peak", all.peak_bytes);
    put_heap(slot, "all", "leaked", all.total[HEAP_LEAKED].bytes);
    for (size_t i = 0; i < all.sites.count; i++) {
        const struct allocation_site *site = &all.sites.items[i];
        const char *name =
            arena_copy(&all.view.arena, matching_plain_name(str_from(site->function)));
        put_heap(slot, name, "count", site->is_mapping ? 0 : site->of[HEAP_ALLOCATED].count);
        put_heap(slot, name, "bytes", site->is_mapping ? 0 : site->of[HEAP_ALLOCATED].bytes);
    }
    if (comparison->whole_of == GROUP_ALLOCATIONS) {
        bool has_bytes = all.knows[HEAP_ALLOCATED];
        const char *name = has_bytes ? "Allocated" : "Leaked";
        if (comparison->weight_name != NULL && strcmp(comparison->weight_name, name) != 0) {
            return error_set(
                err, ERROR_INPUT,
                "leaks cannot be compared with allocations; export the same table for both sides");
        }
        comparison->weight_name = name;
        put(slot, (struct quantity_key){GROUP_WHOLE, "all", "", "", UNIT_BYTES},
            (double)LARGER(all.total[has_bytes ? HEAP_ALLOCATED : HEAP_LEAKED].bytes, 0), 0);
    }
    return true;
}

/// Without signposts or allocations, a lack of samples leaves a table of other stacks, or an error.
static enum quantity_group choose_whole(const struct side *sides)
{
    size_t signposts = 0;
    size_t heaps = 0;
    bool has_samples = true;
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        signposts += sides[side].profile->signposts.count;
        heaps += sides[side].profile->heaps.count;
        for (size_t run = 0; run < sides[side].recordings.count; run++) {
            has_samples &= side_has_samples(&sides[side], run);
        }
    }
    if (has_samples || metric_is_memory(sides[AFTER].query.metric) || signposts + heaps == 0) {
        return GROUP_WHOLE;
    }
    return heaps > 0 ? GROUP_ALLOCATIONS : GROUP_SIGNPOSTS;
}

static bool observe_run(struct slot slot, struct error *err)
{
    const struct comparison *comparison = slot.comparison;
    if (comparison->whole_of == GROUP_WHOLE && !observe_functions(slot, err)) {
        return false;
    }
    if (comparison->whole_of == GROUP_WHOLE &&
        comparison->sides[slot.side].query.metric == METRIC_CPU) {
        observe_waits(slot);
    }
    return observe_signposts(slot, err) && observe_allocations(slot, err);
}

/// What only some runs recorded would seem to have come or gone.
static void drop_partial_groups(struct comparison *comparison)
{
    static const char *const names[GROUP_COUNT] = {[GROUP_SIGNPOSTS] = "signposts",
                                                   [GROUP_WAITS] = "waits",
                                                   [GROUP_ALLOCATIONS] = "allocations"};
    struct quantities *quantities = &comparison->quantities;
    for (size_t i = 0; i < quantities->all.count; i++) {
        struct quantity *quantity = &quantities->all.items[i];
        enum quantity_group group = quantity->key.group;
        if (names[group] != NULL &&
            comparison->recorded[group] <
                quantities->run_counts[BEFORE] + quantities->run_counts[AFTER]) {
            quantity->is_dropped = true;
            warning_add(&comparison->warnings, SEVERITY_NOTE, "partly_recorded",
                        "only some runs recorded %s, so those are not compared", names[group]);
        }
    }
}

static void note_single_instances(struct comparison *comparison)
{
    CLEANUP(buffer_deinit) struct buffer names = {0};
    const size_t *runs = comparison->quantities.run_counts;
    for (size_t i = 0; i < comparison->changes.all.count && runs[BEFORE] + runs[AFTER] == 2; i++) {
        const struct change *change = &comparison->changes.all.items[i];
        if (change->key->group == GROUP_SIGNPOSTS && change->key->unit == UNIT_COUNT &&
            change->before == 1 && change->after == 1 &&
            !str_ends_with(buffer_str(&names), "others")) {
            buffer_separate(&names, ", ");
            buffer_append_text(&names,
                               names.length < LISTED_NAME_BYTES ? change->key->name : "and others");
        }
    }
    if (names.length > 0) {
        warning_add(&comparison->warnings, SEVERITY_NOTE, "single_instance",
                    "each side has one instance of these, so their p50 is a single measurement: %s",
                    buffer_text(&names));
    }
}

static void explain_method(struct comparison *comparison)
{
    const size_t *runs = comparison->quantities.run_counts;
    if (runs[BEFORE] == 1 || runs[AFTER] == 1) {
        warning_add(
            &comparison->warnings, SEVERITY_NOTE, "single_run",
            "with one run %s, the noise between runs is unknown; nothing within a margin of "
            "%g%% plus the sampling error is called a change. Several runs a side give intervals",
            runs[BEFORE] == runs[AFTER] ? "a side" : "on one side", 100 * comparison->rules.margin);
    } else if (!comparison->rules.is_paired) {
        warning_add(
            &comparison->warnings, SEVERITY_NOTE, "unpaired_runs",
            "unless the sides were run in turns, as diff --exec does, a machine that drifts "
            "can pass for a change");
    }
}

bool comparison_init(struct comparison *comparison, struct side *sides, struct change_rules rules,
                     struct error *err)
{
    *comparison = (struct comparison){sides, rules, matching_find(&sides[BEFORE], &sides[AFTER])};
    for (enum side_id side = BEFORE; side < SIDE_COUNT; side++) {
        comparison->quantities.run_counts[side] = sides[side].recordings.count;
    }
    comparison->whole_of = choose_whole(sides);
    for (enum side_id side = BEFORE; side < SIDE_COUNT; side++) {
        for (size_t run = 0; run < sides[side].recordings.count; run++) {
            if (!observe_run((struct slot){comparison, side, run}, err)) {
                return false;
            }
        }
    }
    drop_partial_groups(comparison);
    size_t runs = sides[BEFORE].recordings.count + sides[AFTER].recordings.count;
    if (comparison->whole_of != GROUP_WHOLE &&
        (comparison->weight_name == NULL || comparison->recorded[comparison->whole_of] < runs)) {
        return error_set(err, ERROR_INPUT,
                         "a run has no samples, and not every run has signpost intervals or "
                         "allocations instead, so "
                         "nothing can be compared; `tracegist info` shows what each file holds");
    }
    changes_init(&comparison->changes, &comparison->quantities, rules);
    note_single_instances(comparison);
    sides_add_warnings(&sides[BEFORE], &sides[AFTER], &comparison->warnings);
    explain_method(comparison);
    return true;
}

void comparison_deinit(struct comparison *comparison)
{
    changes_deinit(&comparison->changes);
    quantities_deinit(&comparison->quantities);
    warning_list_deinit(&comparison->warnings);
}
