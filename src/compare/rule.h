// A rule of `check`, such as "self(parse)=+10%".
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/unit.h"

enum rule_quantity {
    RULE_CPU,
    RULE_WALL,
    RULE_ALLOCS,
    RULE_ALLOCATED,
    RULE_PEAK,
    RULE_LEAKED,
    RULE_HANGS,
    RULE_SELF, // From here on, they take a name.
    RULE_TOTAL,
    RULE_P50, // From here on, the name is a signpost's.
    RULE_P95,
    RULE_P99,
    RULE_MAX,
};

struct rule {
    const char *text;
    enum rule_quantity quantity;
    const char *name; // NULL if the quantity takes none.
    bool is_relative; // `limit` is the allowed growth, as a ratio: 0.1 for "+10%".
    double limit;
    enum unit unit; // Of an absolute limit. UNIT_COUNT stands for a bare number.
};

/// Borrows `text`; the name lives in `arena`.
MUST_USE bool rule_parse(const char *text, struct arena *arena, struct rule *rule,
                         struct error *err);
/// Fails if the rule's limit cannot apply to a value in `unit`.
MUST_USE bool rule_check_unit(const struct rule *rule, enum unit unit, struct error *err);

static inline bool rule_is_about_memory(const struct rule *rule)
{
    return rule->quantity >= RULE_ALLOCS && rule->quantity <= RULE_LEAKED;
}

/// 50, 95, 99, or 100 for the maximum.
unsigned rule_percentile(const struct rule *rule);
