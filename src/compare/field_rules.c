#include "compare/field_rules.h"

#include <inttypes.h>
#include <math.h>

#include "query/histogram.h"
#include "query/names.h"

static const struct metric_series *find(const struct rule *rule, const struct metric_set *set,
                                        struct error *err)
{
    size_t matches = 0;
    const struct metric_series *histogram = histogram_find_newest(set, rule->name, &matches);
    if (matches > 1) {
        error_format(
            err, ERROR_INPUT,
            "the rule '%s' is ambiguous: %zu categories have a signpost of that name; rename one",
            rule->text, matches);
        return NULL;
    }
    CLEANUP(array_deinit) struct name_list names = {0};
    for (size_t i = 0; i < set->series.count && histogram == NULL; i++) {
        if (set->series.items[i].is_histogram) {
            ARRAY_PUSH(&names, str_from(metric_series_name(set, &set->series.items[i])));
        }
    }
    return histogram != NULL || names_fail("the rule", rule->text, "histogram", &names, err)
               ? histogram
               : NULL;
}

bool field_rule_judge(const struct rule *rule, const struct metric_set sets[SIDE_COUNT],
                      struct arena *arena, struct judgement *judgement, struct error *err)
{
    if (rule->quantity < RULE_P50) {
        return error_set(
            err, ERROR_INPUT,
            "the rule '%s' matches nothing: MetricKit's metrics take p50, p95, p99 and max of a "
            "histogram, as in p95(launch)=800ms",
            rule->text);
    }
    struct bucket_bounds bounds[SIDE_COUNT] = {0};
    const struct metric_series *histogram = NULL;
    bool is_known = true;
    for (size_t side = rule->is_relative ? BEFORE : AFTER; side < SIDE_COUNT; side++) {
        histogram = find(rule, &sets[side], err);
        if (histogram == NULL || !rule_check_unit(rule, UNIT_NS, err)) {
            return false;
        }
        is_known &= histogram_percentile(histogram, rule_percentile(rule), &bounds[side]);
    }
    *judgement = gate_lacking_values(rule);
    if (!is_known || histogram == NULL) {
        return true;
    }
    judgement->value = (double)bounds[AFTER].middle_ns;
    judgement->low = (double)bounds[AFTER].low_ns;
    judgement->high = (double)bounds[AFTER].high_ns;
    if (rule->is_relative) {
        // The interval takes in the baseline's own bounds, so that it can be held against one
        // limit.
        judgement->baseline = (double)bounds[BEFORE].middle_ns;
        judgement->limit = judgement->baseline * (1 + rule->limit);
        judgement->low *= judgement->baseline / fmax((double)bounds[BEFORE].high_ns, 1);
        judgement->high *= fmax(judgement->baseline, 1) / fmax((double)bounds[BEFORE].low_ns, 1);
    }
    judgement->verdict = gate_place(judgement->low, judgement->high, judgement->limit);
    judgement->remark = arena_printf(
        arena, "version %s, %" PRId64 " values%s",
        metric_set_text(&sets[AFTER], metric_series_cohort(&sets[AFTER], histogram)->version),
        histogram->count,
        judgement->verdict == GATE_INCONCLUSIVE
            ? "; the limit lies inside a bucket, which more payloads cannot split"
            : "");
    return true;
}
