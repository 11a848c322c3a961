#include "compare/timings.h"

#include <math.h>

const struct timing_kind timing_kinds[TIMING_COUNT] = {
    [TIMING_WALL] = {"wall", "wall_ns", UNIT_NS, 2e6},
    [TIMING_CPU] = {"cpu", "cpu_ns", UNIT_NS, 2e6},
    [TIMING_PEAK] = {"peak", "peak_bytes", UNIT_BYTES, 1e6},
};

const char *const timing_condition_names[TIMING_CONDITION_COUNT] = {"program", "processor", "cores",
                                                                    "system"};

void timings_deinit(struct timings *timings)
{
    for (size_t i = 0; i < TIMING_COUNT; i++) {
        array_deinit(&timings->values[i]);
    }
    arena_deinit(&timings->arena);
}

static double allowed_deviation(struct series series, enum timing timing,
                                struct timing_limits limits)
{
    // The resolution excuses a quantity that is next to nothing, such as the CPU time of a sleep.
    // It does not excuse wall time, which is what a tight limit is set for.
    double excused = timing == TIMING_WALL ? 0 : timing_kinds[timing].resolution;
    return fmax(limits.deviation * series_mean(series), excused);
}

bool timings_vary(const struct timings *timings, enum timing timing, struct timing_limits limits)
{
    struct series series = timings_series(timings, timing);
    return series_deviation(series) > allowed_deviation(series, timing, limits);
}

void timings_judge(struct timings *now, const struct timings *baseline, struct timing_limits limits,
                   struct judgement_list *judgements, struct warning_list *warnings)
{
    for (enum timing timing = 0; timing < TIMING_COUNT; timing++) {
        const struct timing_kind *kind = &timing_kinds[timing];
        double value = series_median(timings_series(now, timing));
        double before = series_median(timings_series(baseline, timing));
        double limit = before + fmax(before * limits.regression, kind->resolution);
        bool varies = timings_vary(now, timing, limits);
        ARRAY_PUSH(judgements,
                   (struct judgement){
                       arena_printf(&now->arena, "%s=+%g%%", kind->name, 100 * limits.regression),
                       varies ? GATE_INCONCLUSIVE : gate_place(value, value, limit), kind->unit,
                       value, before, limit, NAN, NAN, NAN,
                       varies ? "the runs vary by more than --max-stddev" : NULL});
    }
    for (size_t i = 0; i < TIMING_CONDITION_COUNT; i++) {
        const char *old = baseline->conditions[i];
        const char *new = now->conditions[i];
        if (old != NULL && new != NULL && strcmp(old, new) != 0) {
            warning_add(warnings, SEVERITY_WARNING, "conditions_differ",
                        "the baseline's conditions differ, which can pass for a change: %s \"%s\" "
                        "against \"%s\"",
                        timing_condition_names[i], old, new);
        }
    }
}

void timings_judge_spread(struct timings *now, struct timing_limits limits,
                          struct judgement_list *judgements)
{
    for (enum timing timing = 0; timing < TIMING_COUNT; timing++) {
        struct series series = timings_series(now, timing);
        ARRAY_PUSH(
            judgements,
            (struct judgement){arena_printf(&now->arena, "stddev(%s)=%g%%",
                                            timing_kinds[timing].name, 100 * limits.deviation),
                               timings_vary(now, timing, limits) ? GATE_INCONCLUSIVE : GATE_PASS,
                               timing_kinds[timing].unit, series_deviation(series), NAN,
                               allowed_deviation(series, timing, limits), NAN, NAN, NAN});
    }
}
