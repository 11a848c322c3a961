#include "compare/changes.h"

#include <math.h>

/// A smaller relative change is not worth a word, however certain.
#define SMALLEST_CHANGE 0.02
/// "Unchanged" means that the interval stays within this share of the value, or of its whole.
#define UNCHANGED_OF_VALUE 0.10
#define UNCHANGED_OF_WHOLE 0.01

/// The chance of a false alarm is shared among three families, so that hundreds of totals do not
/// blunt the test of the whole and of the self weights.
enum family { FAMILY_WHOLE, FAMILY_SELF, FAMILY_REST, FAMILY_COUNT };
static const double family_shares[] = {0.3, 0.4, 0.3};

static enum family family_of(const struct quantity_key *key)
{
    return key->group == GROUP_WHOLE  ? FAMILY_WHOLE
           : key->group == GROUP_SELF ? FAMILY_SELF
                                      : FAMILY_REST;
}

/// The largest value of each kind, which is that of its "all" row where it has one.
struct scale {
    enum quantity_group group;
    const char *measure;
    double sides[SIDE_COUNT];
};

struct judge {
    struct change_rules rules;
    ARRAY(struct scale) scales;
    double whole_ns; // The least whole weight of the two sides, if it is a time.
    size_t tested[FAMILY_COUNT];
};

static struct scale *scale_of(struct judge *judge, const struct quantity_key *key)
{
    enum quantity_group group = key->group <= GROUP_TOTAL ? GROUP_WHOLE : key->group;
    for (size_t i = 0; i < judge->scales.count; i++) {
        struct scale *scale = &judge->scales.items[i];
        if (scale->group == group && strcmp(scale->measure, key->measure) == 0) {
            return scale;
        }
    }
    ARRAY_PUSH(&judge->scales, (struct scale){group, key->measure});
    return &ARRAY_LAST(&judge->scales);
}

static bool is_tested(struct judge *judge, struct quantity *quantity)
{
    const struct scale *scale = scale_of(judge, &quantity->key);
    bool reaches = quantity->key.group == GROUP_WHOLE || quantity->key.group == GROUP_SIGNPOSTS;
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        double mean = series_mean(observed_series(&quantity->sides[side]));
        // A wait must also matter beside the CPU time.
        double whole =
            fmax(scale->sides[side], quantity->key.group == GROUP_WAITS ? judge->whole_ns : 0);
        reaches |= mean > 0 && mean >= judge->rules.threshold * whole * (1 - 1e-12);
    }
    return reaches;
}

static enum change_verdict direction(const struct change *change)
{
    return change->delta > 0 ? CHANGE_SLOWER : CHANGE_FASTER;
}

static enum change_verdict judge_by_margin(const struct change *change, double margin,
                                           double sampling_width)
{
    double allowed = margin * change->before;
    if (fabs(change->delta) <= allowed) {
        return CHANGE_UNCHANGED;
    }
    return fabs(change->delta) > allowed + sampling_width ? direction(change) : CHANGE_INCONCLUSIVE;
}

static enum change_verdict judge_by_interval(const struct change *change, double whole)
{
    if ((change->low > 0 || change->high < 0) &&
        fabs(change->delta) > SMALLEST_CHANGE * change->before) {
        return direction(change);
    }
    double close = fmax(UNCHANGED_OF_VALUE * change->before, UNCHANGED_OF_WHOLE * whole);
    return fmax(-change->low, change->high) <= close ? CHANGE_UNCHANGED : CHANGE_INCONCLUSIVE;
}

static struct change judge_quantity(struct judge *judge, struct quantity *quantity,
                                    const size_t *run_counts)
{
    struct series before = observed_series(&quantity->sides[BEFORE]);
    struct series after = observed_series(&quantity->sides[AFTER]);
    struct change change = {&quantity->key,
                            before.count == 0 ? NAN : series_mean(before),
                            after.count == 0 ? NAN : series_mean(after),
                            NAN,
                            NAN,
                            NAN,
                            CHANGE_INCONCLUSIVE};
    if (before.count == 0 || after.count == 0) {
        return change;
    }
    bool is_paired =
        judge->rules.is_paired && before.count == run_counts[BEFORE] && after.count == before.count;
    struct estimate estimate = estimate_difference(before, after, is_paired);
    enum family family = family_of(&quantity->key);
    double width = estimate_half_width(estimate, FAMILY_ALPHA * family_shares[family] /
                                                     (double)judge->tested[family]);
    change.delta = change.after - change.before;
    if (estimate.degrees == 0) {
        change.verdict = judge_by_margin(&change, judge->rules.margin, width);
        return change;
    }
    change.low = change.delta - width;
    change.high = change.delta + width;
    bool has_whole = quantity->key.group != GROUP_SIGNPOSTS;
    change.verdict =
        judge_by_interval(&change, has_whole ? scale_of(judge, &quantity->key)->sides[BEFORE] : 0);
    return change;
}

static int compare_changes(const void *left, const void *right)
{
    const struct change *a = left;
    const struct change *b = right;
    int order = COMPARE(a->key->group, b->key->group);
    order = order != 0 ? order : COMPARE(change_is_real(b), change_is_real(a));
    order = order != 0 ? order : COMPARE(a->key->unit, b->key->unit);
    order = order != 0 ? order : COMPARE(fmax(fabs(b->delta), 0), fmax(fabs(a->delta), 0));
    order = order != 0 ? order : strcmp(a->key->name, b->key->name);
    order = order != 0 ? order : strcmp(a->key->module, b->key->module);
    return order != 0 ? order : strcmp(a->key->measure, b->key->measure);
}

void changes_init(struct changes *changes, struct quantities *quantities, struct change_rules rules)
{
    *changes = (struct changes){0};
    struct judge judge = {rules};
    for (size_t i = 0; i < quantities->all.count; i++) {
        struct quantity *quantity = &quantities->all.items[i];
        struct scale *scale = scale_of(&judge, &quantity->key);
        for (size_t side = 0; side < SIDE_COUNT; side++) {
            scale->sides[side] =
                fmax(scale->sides[side], series_mean(observed_series(&quantity->sides[side])));
        }
        if (quantity->key.group == GROUP_WHOLE && quantity->key.unit == UNIT_NS) {
            judge.whole_ns = fmin(scale->sides[BEFORE], scale->sides[AFTER]);
        }
    }
    CLEANUP(array_deinit) struct index_list tested = {0};
    for (uint32_t i = 0; i < quantities->all.count; i++) {
        struct quantity *quantity = &quantities->all.items[i];
        if (quantity->is_dropped) {
            continue;
        }
        if (is_tested(&judge, quantity)) {
            judge.tested[family_of(&quantity->key)]++;
            ARRAY_PUSH(&tested, i);
        } else {
            changes->untested[quantity->key.group]++;
        }
    }
    for (size_t i = 0; i < tested.count; i++) {
        struct change change =
            judge_quantity(&judge, &quantities->all.items[tested.items[i]], quantities->run_counts);
        ARRAY_PUSH(&changes->all, change);
    }
    ARRAY_SORT(&changes->all, compare_changes);
    array_deinit(&judge.scales);
}

void changes_deinit(struct changes *changes)
{
    array_deinit(&changes->all);
}

const char *change_verdict_name(enum change_verdict verdict)
{
    static const char *const names[] = {"unchanged", "inconclusive", "slower", "faster"};
    return names[verdict];
}
