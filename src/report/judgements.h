// Pass or fail: the report of `check`, and the part of `measure` that is like it.
#pragma once

#include "compare/gate.h"
#include "report/report.h"

/// Adds the verdict as the first line and as a fact.
void judgements_add_verdict(struct report *report, const struct judgement_list *judgements);
/// Adds the table `rules`.
void judgements_add_table(struct report *report, const struct judgement_list *judgements);

struct check_result {
    struct judgement_list judgements;
    size_t run_counts[SIDE_COUNT]; // 0 where runs are not counted.
    struct warning_list warnings;
};

MUST_USE bool check_write(const struct check_result *result, const struct report_options *options,
                          struct sink *out, struct error *err);
/// A test case for each rule. One that is inconclusive is marked as skipped.
void check_write_junit(const struct check_result *result, struct sink *out);
