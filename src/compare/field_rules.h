// Judging rules on the histograms that MetricKit sends from the field.
#pragma once

#include "compare/gate.h"
#include "profile/metric_set.h"

/// Judges the newest app version that has the rule's name. `sets[BEFORE]` is read only for a
/// relative rule. The remark lives in `arena`.
MUST_USE bool field_rule_judge(const struct rule *rule, const struct metric_set sets[SIDE_COUNT],
                               struct arena *arena, struct judgement *judgement, struct error *err);
