#include "compare/gate.h"

#include <math.h>

enum { FEWEST_USEFUL_RUNS = 5 };

enum gate_verdict gate_place(double low, double high, double limit)
{
    // A value at the limit must not cross it by rounding.
    limit += fabs(limit) * 1e-12;
    return high <= limit ? GATE_PASS : low > limit ? GATE_FAIL : GATE_INCONCLUSIVE;
}

struct judgement gate_judge(struct gate gate, const struct rule *rule, enum unit unit,
                            struct series before, struct series after)
{
    struct judgement judgement = {rule->text, GATE_PASS, unit, series_mean(after), NAN, rule->limit,
                                  NAN,        NAN,       NAN};
    struct estimate estimate = estimate_mean(after);
    size_t runs = after.count;
    if (rule->is_relative) {
        judgement.baseline = series_mean(before);
        judgement.limit = judgement.baseline * (1 + rule->limit);
        estimate = estimate_difference(before, after, false);
        runs = SMALLER(runs, before.count);
    } else if (runs == 1) {
        judgement.verdict = gate_place(judgement.value, judgement.value, judgement.limit);
        return judgement;
    }
    double width = estimate_half_width(estimate, gate.alpha);
    // What is counted exactly, such as allocations, has no noise for a margin to stand in for.
    bool is_counted = rule->quantity >= RULE_ALLOCS && rule->quantity <= RULE_HANGS &&
                      rule->quantity != RULE_PEAK;
    if (runs == 1 && !is_counted) {
        width = fmax(width, gate.margin * judgement.baseline);
    }
    judgement.low = fmax(judgement.value - width, 0);
    judgement.high = judgement.value + width;
    judgement.verdict = gate_place(judgement.low, judgement.high, judgement.limit);
    if (judgement.verdict == GATE_INCONCLUSIVE) {
        double distance = fabs(judgement.value - judgement.limit);
        judgement.more_runs =
            runs == 1
                ? FEWEST_USEFUL_RUNS - 1
                : ceil((double)runs * (estimate_growth_needed(estimate, gate.alpha, distance) - 1));
    }
    return judgement;
}

struct judgement gate_lacking_values(const struct rule *rule)
{
    return (struct judgement){
        rule->text, GATE_INCONCLUSIVE,
        UNIT_NS,    NAN,
        NAN,        rule->is_relative ? NAN : rule->limit,
        NAN,        NAN,
        NAN,        "too few values: p95 needs 20 in each run, and p99 needs 100"};
}

enum gate_verdict gate_worst(const struct judgement_list *judgements)
{
    enum gate_verdict worst = GATE_PASS;
    for (size_t i = 0; i < judgements->count; i++) {
        worst = LARGER(worst, judgements->items[i].verdict);
    }
    return worst;
}

const char *gate_verdict_name(enum gate_verdict verdict)
{
    static const char *const names[] = {"pass", "inconclusive", "fail"};
    return names[verdict];
}

int gate_status(enum gate_verdict verdict)
{
    static const int statuses[] = {[GATE_PASS] = 0, [GATE_INCONCLUSIVE] = 5, [GATE_FAIL] = 1};
    return statuses[verdict];
}
