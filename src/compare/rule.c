#include "compare/rule.h"

#include "base/number.h"

#define PERCENT_SCALE INT64_C(1000000)

static const char *const quantity_names[] = {"cpu",    "wall",  "allocs", "allocated", "peak",
                                             "leaked", "hangs", "self",   "total",     "p50",
                                             "p95",    "p99",   "max"};

static bool parse_quantity(struct str text, struct arena *arena, struct rule *rule)
{
    bool has_name = str_take_suffix(&text, ")");
    struct str word = has_name ? str_trim(str_take_until(&text, '(')) : text;
    rule->name = has_name ? arena_copy(arena, str_trim(text)) : NULL;
    for (size_t i = 0; i < COUNT_OF(quantity_names); i++) {
        if (str_is(word, quantity_names[i])) {
            rule->quantity = (enum rule_quantity)i;
            return i >= RULE_SELF ? has_name && rule->name[0] != '\0' : !has_name;
        }
    }
    return false;
}

static bool parse_absolute(struct str text, struct rule *rule)
{
    static const struct {
        const char *suffix;
        enum unit unit;
        int64_t scale;
    } sizes[] = {
        {"KiB", UNIT_BYTES, 1 << 10},   {"MiB", UNIT_BYTES, 1 << 20},  {"GiB", UNIT_BYTES, 1 << 30},
        {"kB", UNIT_BYTES, 1000},       {"KB", UNIT_BYTES, 1000},      {"MB", UNIT_BYTES, 1000000},
        {"GB", UNIT_BYTES, 1000000000}, {"B", UNIT_BYTES, 1},          {"k", UNIT_COUNT, 1000},
        {"M", UNIT_COUNT, 1000000},     {"G", UNIT_COUNT, 1000000000}, {"", UNIT_COUNT, 1},
    };
    struct str number = text;
    size_t i = 0;
    while (!str_take_suffix(&number, sizes[i].suffix)) {
        i++;
    }
    int64_t limit = 0;
    bool is_size = number_parse_scaled(str_trim(number), sizes[i].scale, &limit);
    rule->unit = is_size ? sizes[i].unit : UNIT_NS;
    bool parsed = is_size || unit_parse_duration(text, &limit);
    rule->limit = (double)limit;
    return parsed;
}

static bool parse_limit(struct str text, struct rule *rule)
{
    // "1,000" could mean one or a thousand.
    if (str_contains(text, ",")) {
        return false;
    }
    rule->is_relative = str_take_suffix(&text, "%");
    if (!rule->is_relative) {
        return parse_absolute(text, rule);
    }
    int64_t scaled = 0;
    bool shrinks = str_take_prefix(&text, "-");
    bool parsed = (shrinks || str_take_prefix(&text, "+")) &&
                  number_parse_scaled(str_trim(text), PERCENT_SCALE, &scaled);
    rule->limit = (double)(shrinks ? -scaled : scaled) / (100 * PERCENT_SCALE);
    return parsed;
}

bool rule_parse(const char *text, struct arena *arena, struct rule *rule, struct error *err)
{
    *rule = (struct rule){text};
    struct str whole = str_from(text);
    size_t equals = str_find_last(whole, STR("="));
    if (equals == STR_NOT_FOUND ||
        !parse_quantity(str_trim(str_head(whole, equals)), arena, rule)) {
        return error_set(
            err, ERROR_USAGE,
            "the rule '%s' is not QUANTITY=LIMIT. Quantities are cpu, wall, self(NAME), "
            "total(NAME), p50(NAME), p95(NAME), p99(NAME), max(NAME), allocs, allocated, "
            "peak, leaked and hangs",
            text);
    }
    return parse_limit(str_trim(str_skip(whole, equals + 1)), rule) ||
           error_set(err, ERROR_USAGE,
                     "the rule '%s' has no limit that can be read; write one such as 800ms, 1.5s, "
                     "10MB or 0, or +10%% for growth over the baseline",
                     text);
}

bool rule_check_unit(const struct rule *rule, enum unit unit, struct error *err)
{
    bool is_bare = rule->unit == UNIT_COUNT;
    if (rule->is_relative || rule->unit == unit ||
        (is_bare && (unit != UNIT_NS || rule->limit == 0))) {
        return true;
    }
    return error_set(err, ERROR_USAGE, "the rule '%s' is about a value in %s; give its limit as %s",
                     rule->text, unit_name(unit),
                     unit == UNIT_NS      ? "a time, such as 800ms"
                     : unit == UNIT_BYTES ? "a size, such as 10MB"
                                          : "a number, such as 500 or 2G");
}

unsigned rule_percentile(const struct rule *rule)
{
    return rule->quantity == RULE_P50   ? 50
           : rule->quantity == RULE_P95 ? 95
           : rule->quantity == RULE_P99 ? 99
                                        : 100;
}
