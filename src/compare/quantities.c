#include "compare/quantities.h"

#include <math.h>

static const char *keep(struct quantities *quantities, const char *text)
{
    struct string_table *strings = &quantities->strings;
    return text[0] == '\0'
               ? ""
               : string_table_get(strings, string_table_intern(strings, str_from(text))).chars;
}

static bool is_same(const struct quantity_key *a, const struct quantity_key *b)
{
    return a->group == b->group && strcmp(a->name, b->name) == 0 &&
           strcmp(a->module, b->module) == 0 && strcmp(a->measure, b->measure) == 0;
}

struct quantity *quantities_intern(struct quantities *quantities, struct quantity_key key)
{
    uint64_t hash = hash_mix(hash_bytes(key.name, strlen(key.name)), key.group);
    hash = hash_mix(hash, hash_bytes(key.module, strlen(key.module)));
    struct hash_probe probe = hash_index_probe(&quantities->index, hash);
    for (uint32_t i = 0; hash_index_next(&quantities->index, &probe, &i);) {
        if (is_same(&quantities->all.items[i].key, &key)) {
            return &quantities->all.items[i];
        }
    }
    struct quantity quantity = {key};
    quantity.key.name = keep(quantities, key.name);
    quantity.key.module = keep(quantities, key.module);
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        for (size_t run = 0; run < quantities->run_counts[side]; run++) {
            ARRAY_PUSH(&quantity.sides[side].values, key.can_be_unknown ? NAN : 0);
        }
    }
    hash_index_insert(&quantities->index, probe, quantities->all.count);
    ARRAY_PUSH(&quantities->all, quantity);
    return &ARRAY_LAST(&quantities->all);
}

void quantities_deinit(struct quantities *quantities)
{
    for (size_t i = 0; i < quantities->all.count; i++) {
        array_deinit(&quantities->all.items[i].sides[BEFORE].values);
        array_deinit(&quantities->all.items[i].sides[AFTER].values);
    }
    array_deinit(&quantities->all);
    string_table_deinit(&quantities->strings);
    hash_index_deinit(&quantities->index);
}

void observed_add(struct observed *observed, size_t run, double value, double sampling_variance)
{
    double *sum = &observed->values.items[run];
    *sum = isnan(*sum) ? value : *sum + value;
    observed->sampling_variance += sampling_variance;
}

struct series observed_series(struct observed *observed)
{
    size_t count = 0;
    for (size_t i = 0; i < observed->values.count; i++) {
        if (!isnan(observed->values.items[i])) {
            observed->values.items[count++] = observed->values.items[i];
        }
    }
    observed->values.count = count;
    return (struct series){observed->values.items, count,
                           count == 0 ? 0 : observed->sampling_variance / (double)count};
}

double sampling_variance(int64_t weight, int64_t samples, int64_t whole)
{
    if (samples <= 0 || whole <= 0) {
        return 0;
    }
    // A part is binomial. Even the whole is known only to the nearest sample.
    double each = (double)weight / (double)samples;
    return each * each * ((double)samples * (1 - (double)weight / (double)whole) + 0.25);
}
