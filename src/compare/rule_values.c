#include "compare/rule_values.h"

#include "base/memory.h"
#include "compare/comparison.h"
#include "query/allocations.h"
#include "query/names.h"
#include "query/signpost_stats.h"
#include "query/totals.h"

struct measurer {
    const struct rule *rule;
    struct rule_values *values;
    bool has_unit;
    struct side *side;
    struct observed *observed;
    size_t run;
    const bool *named; // By function of the side's profile.
};

static void put(struct measurer *measurer, enum unit unit, double value, double variance)
{
    measurer->has_unit = true;
    measurer->values->unit = unit;
    ARRAY_PUSH(&measurer->observed->values, value);
    measurer->observed->sampling_variance += variance;
}

static const char *file_of(const struct measurer *measurer)
{
    return profile_file_of(measurer->side->profile,
                           measurer->side->recordings.items[measurer->run]);
}

static bool not_recorded(const struct measurer *measurer, const char *what, const char *remedy,
                         struct error *err)
{
    return error_set(err, ERROR_INPUT, "the rule '%s' matches nothing: in %s, %s not recorded; %s",
                     measurer->rule->text, file_of(measurer), what, remedy);
}

/// Gives all the named functions one label, also those that were hidden: a rule about malloc must
/// not pass because malloc is system code.
static struct tally tally_named(const struct measurer *measurer, struct view *view)
{
    const struct profile *profile = view->selection.profile;
    uint32_t label = (uint32_t)view->labels.count;
    ARRAY_PUSH(&view->labels, (struct label){LABEL_FUNCTION, "", "", ""});
    for (size_t i = 1; i < profile->frames.count; i++) {
        if (measurer->named[profile->frames.items[i].function.index]) {
            view->frame_labels[i] = label;
        }
    }
    CLEANUP(totals_deinit) struct totals totals = {0};
    totals_gather(&totals, view);
    return measurer->rule->quantity == RULE_SELF ? totals.self[label] : totals.total[label];
}

static bool measure_weight(struct measurer *measurer, struct error *err)
{
    bool is_cpu = measurer->rule->quantity == RULE_CPU;
    CLEANUP(run_view_deinit) struct run_view run = {0};
    const struct selection *selection = &run.view.selection;
    if (!run_view_init(&run, measurer->side, measurer->run,
                       is_cpu ? METRIC_CPU : measurer->side->query.metric, err) ||
        (measurer->has_unit && !comparison_check_unit(selection, measurer->values->unit, err))) {
        return false;
    }
    struct tally tally = is_cpu ? (struct tally){selection->weight, selection->samples}
                                : tally_named(measurer, &run.view);
    put(measurer, selection->unit, (double)tally.weight,
        sampling_variance(tally.weight, comparison_samples(selection, tally), selection->weight));
    return true;
}

static bool measure_wall(struct measurer *measurer, struct error *err)
{
    int64_t duration_ns = side_run(measurer->side, measurer->run)->conditions.duration_ns;
    if (duration_ns == UNKNOWN) {
        return not_recorded(measurer, "the duration was", "pass the export's toc as well", err);
    }
    put(measurer, UNIT_NS, (double)duration_ns, 0);
    return true;
}

static bool measure_hangs(struct measurer *measurer, struct error *err)
{
    const struct profile *profile = measurer->side->profile;
    uint32_t recording = measurer->side->recordings.items[measurer->run];
    bool was_read = false;
    for (size_t i = 0; i < profile->tables.count; i++) {
        const struct table *table = &profile->tables.items[i];
        was_read |= profile->runs.items[table->run].recording == recording &&
                    table->row_count != UNKNOWN &&
                    str_is(profile_str(profile, table->name), "potential-hangs");
    }
    if (!was_read) {
        return not_recorded(measurer, "hangs were",
                            "pass the bundle, or its table potential-hangs as well", err);
    }
    const struct query *query = &measurer->side->query;
    double count = 0;
    for (size_t i = 0; i < profile->intervals.count; i++) {
        const struct interval *interval = &profile->intervals.items[i];
        count += interval->kind == INTERVAL_HANG &&
                 profile->runs.items[interval->run].recording == recording &&
                 (!query->has_start || interval->end_ns > query->start_ns) &&
                 (!query->has_end || interval->start_ns < query->end_ns);
    }
    put(measurer, UNIT_COUNT, count, 0);
    return true;
}

static bool measure_signpost(struct measurer *measurer, struct error *err)
{
    struct query query = side_query(measurer->side, measurer->run);
    CLEANUP(signposts_deinit) struct signpost_selection selection = {0};
    if (!signposts_select(&selection, measurer->side->profile, &query, err)) {
        return false;
    }
    if (!selection.was_recorded) {
        return not_recorded(measurer, "signposts were",
                            "pass the bundle, or its table os-signpost as well", err);
    }
    if (!signposts_keep_named(&selection, "the rule's name", measurer->rule->name, err)) {
        return error_wrap(err, "%s", file_of(measurer));
    }
    CLEANUP(signpost_stats_deinit) struct signpost_stats stats = {0};
    signpost_stats_init(&stats, &selection);
    if (stats.count == 0) {
        return not_recorded(measurer, "a whole interval of that name was",
                            "`tracegist signposts` lists them", err);
    }
    side_warn_of_broken_intervals(measurer->side, measurer->rule->name,
                                  stats.unfinished + stats.overlapping);
    const int64_t figures[] = {stats.p50_ns, stats.p95_ns, stats.p99_ns, stats.max_ns};
    int64_t figure = figures[measurer->rule->quantity - RULE_P50];
    measurer->values->lacks_values |= figure == UNKNOWN;
    put(measurer, UNIT_NS, (double)figure, 0);
    return true;
}

static bool measure_memory(struct measurer *measurer, struct error *err)
{
    const struct profile *profile = measurer->side->profile;
    struct query query = side_query(measurer->side, measurer->run);
    CLEANUP(allocations_deinit) struct allocations all = {0};
    if (!allocations_init(&all, profile, &query, err)) {
        return false;
    }
    if (!all.was_recorded) {
        return heaps_explain_absence(profile, &query, err) ||
               error_wrap(err, "the rule '%s' matches nothing", measurer->rule->text);
    }
    enum rule_quantity quantity = measurer->rule->quantity;
    enum heap_measure measure = quantity == RULE_LEAKED ? HEAP_LEAKED : HEAP_ALLOCATED;
    int64_t value = quantity == RULE_PEAK     ? all.peak_bytes
                    : !all.knows[measure]     ? UNKNOWN
                    : quantity == RULE_ALLOCS ? all.total[measure].count
                                              : all.total[measure].bytes;
    if (value < 0) {
        return not_recorded(measurer, "that figure was", "`tracegist allocs` shows those that were",
                            err);
    }
    side_take_warnings(measurer->side, &all.view.selection.warnings);
    put(measurer, quantity == RULE_ALLOCS ? UNIT_COUNT : UNIT_BYTES, (double)value, 0);
    return true;
}

static bool measure_run(struct measurer *measurer, struct error *err)
{
    switch (measurer->rule->quantity) {
    case RULE_CPU:
    case RULE_SELF:
    case RULE_TOTAL:
        return measure_weight(measurer, err);
    case RULE_WALL:
        return measure_wall(measurer, err);
    case RULE_HANGS:
        return measure_hangs(measurer, err);
    case RULE_P50:
    case RULE_P95:
    case RULE_P99:
    case RULE_MAX:
        return measure_signpost(measurer, err);
    default:
        return measure_memory(measurer, err);
    }
}

/// A name is read once for both sides. Else a function that is gone from one would there be taken
/// for others whose names contain it. Returns a flag for each function, those of AFTER first.
static bool *match_functions(const struct rule *rule, struct side *sides, struct error *err)
{
    CLEANUP(array_deinit) struct name_list names = {0};
    for (size_t side = SIDE_COUNT; side-- > 0;) {
        const struct profile *profile = sides[side].profile;
        size_t count = sides[side].recordings.count == 0 ? 0 : profile->functions.count;
        for (size_t i = 0; i < count; i++) {
            ARRAY_PUSH(&names,
                       matching_plain_name(profile_str(profile, profile->functions.items[i].name)));
        }
    }
    bool *named = memory_allocate(names.count, sizeof(bool));
    if (names_match(matching_plain_name(str_from(rule->name)), &names, named) == 0 &&
        !names_fail("the rule", rule->text, "function", &names, err)) {
        memory_free(named);
        return NULL;
    }
    if (memchr(named, true, sides[AFTER].profile->functions.count) == NULL) {
        warning_add(&sides[AFTER].warnings, SEVERITY_WARNING, "function_gone",
                    "%s has samples only in the baseline; if it was renamed or inlined, its rule "
                    "no longer guards it",
                    rule->name);
    }
    return named;
}

bool rule_values_init(struct rule_values *values, const struct rule *rule, struct side *sides,
                      struct error *err)
{
    *values = (struct rule_values){0};
    bool names_function = rule->quantity == RULE_SELF || rule->quantity == RULE_TOTAL;
    CLEANUP(memory_release) bool *named = names_function ? match_functions(rule, sides, err) : NULL;
    if (names_function && named == NULL) {
        return false;
    }
    struct measurer measurer = {rule, values};
    for (size_t side = rule->is_relative ? BEFORE : AFTER; side < SIDE_COUNT; side++) {
        measurer.side = &sides[side];
        measurer.observed = &values->sides[side];
        measurer.named =
            named == NULL || side == AFTER ? named : named + sides[AFTER].profile->functions.count;
        for (measurer.run = 0; measurer.run < sides[side].recordings.count; measurer.run++) {
            if (!measure_run(&measurer, err)) {
                return false;
            }
        }
    }
    return rule_check_unit(rule, values->unit, err);
}

void rule_values_deinit(struct rule_values *values)
{
    array_deinit(&values->sides[BEFORE].values);
    array_deinit(&values->sides[AFTER].values);
}
