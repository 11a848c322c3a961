// Two sides, measured and judged: what `diff` reports.
#pragma once

#include "compare/changes.h"
#include "compare/matching.h"
#include "query/walk.h"

/// A zeroed value can be released.
struct comparison {
    struct side *sides; // SIDE_COUNT of them; borrowed.
    struct change_rules rules;
    struct matching matching;
    /// GROUP_WHOLE where there are samples. Else the group whose sum stands for the whole.
    enum quantity_group whole_of;
    enum unit unit;
    const char *weight_name;      // "CPU", or what else the whole is.
    size_t recorded[GROUP_COUNT]; // How many runs recorded each group.
    struct quantities quantities;
    struct changes changes; // The first is that of the whole.
    struct warning_list warnings;
};

MUST_USE bool comparison_init(struct comparison *comparison, struct side *sides,
                              struct change_rules rules, struct error *err);
void comparison_deinit(struct comparison *comparison);

/// How many samples a weight rests on, as far as that is known, or 0.
int64_t comparison_samples(const struct selection *selection, struct tally tally);
/// Fails unless the run's weight can be held against weights in `unit`.
MUST_USE bool comparison_check_unit(const struct selection *selection, enum unit unit,
                                    struct error *err);
