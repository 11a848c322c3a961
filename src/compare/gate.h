// Judging a measured quantity against a limit.
#pragma once

#include "compare/quantities.h"
#include "compare/rule.h"

/// The worst of several is the largest.
enum gate_verdict { GATE_PASS, GATE_INCONCLUSIVE, GATE_FAIL };

struct judgement {
    const char *rule;
    enum gate_verdict verdict;
    enum unit unit;
    double value; // NAN here and below stands for what was not measured.
    double baseline;
    double limit; // In `unit`, also for a relative rule.
    double low;   // The interval or margin around `value` that was held against the limit.
    double high;
    double more_runs;   // On each side, that might settle it. INFINITY if no sensible number would.
    const char *remark; // A literal, or NULL.
};

struct judgement_list {
    ARRAY_FIELDS(struct judgement);
};

struct gate {
    double alpha;  // How often one rule's interval may miss the truth.
    double margin; // The share of the baseline that stands in for unknown noise.
};

/// `before` is read only for a relative rule.
struct judgement gate_judge(struct gate gate, const struct rule *rule, enum unit unit,
                            struct series before, struct series after);
/// For a percentile that rests on too few values to be given.
struct judgement gate_lacking_values(const struct rule *rule);
/// Pass if all of the interval is within the limit, and fail if all of it is beyond.
enum gate_verdict gate_place(double low, double high, double limit);
enum gate_verdict gate_worst(const struct judgement_list *judgements);
const char *gate_verdict_name(enum gate_verdict verdict);
/// The program's exit status.
int gate_status(enum gate_verdict verdict);
