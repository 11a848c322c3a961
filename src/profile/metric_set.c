#include "profile/metric_set.h"

#include "base/memory.h"

uint32_t metric_set_intern_cohort(struct metric_set *set, struct cohort cohort)
{
    struct hash_probe probe =
        hash_index_probe(&set->cohort_index, hash_bytes(&cohort, sizeof cohort));
    for (uint32_t i = 0; hash_index_next(&set->cohort_index, &probe, &i);) {
        if (memcmp(&set->cohorts.items[i].cohort, &cohort, sizeof cohort) == 0) {
            return i;
        }
    }
    hash_index_insert(&set->cohort_index, probe, set->cohorts.count);
    ARRAY_PUSH(&set->cohorts, (struct cohort_entry){cohort});
    return (uint32_t)set->cohorts.count - 1;
}

struct metric_series *metric_set_intern_series(struct metric_set *set, struct series_key key)
{
    struct hash_probe probe = hash_index_probe(&set->series_index, hash_bytes(&key, sizeof key));
    for (uint32_t i = 0; hash_index_next(&set->series_index, &probe, &i);) {
        if (memcmp(&set->series.items[i].key, &key, sizeof key) == 0) {
            return &set->series.items[i];
        }
    }
    hash_index_insert(&set->series_index, probe, set->series.count);
    ARRAY_PUSH(&set->series, (struct metric_series){key});
    return &ARRAY_LAST(&set->series);
}

void metric_series_add_bucket(struct metric_series *series, struct histogram_bucket bucket)
{
    series->count += bucket.count;
    struct hash_probe probe =
        hash_index_probe(&series->bucket_index,
                         hash_mix(hash_mix(0, (uint64_t)bucket.start_ns), (uint64_t)bucket.end_ns));
    for (uint32_t i = 0; hash_index_next(&series->bucket_index, &probe, &i);) {
        struct histogram_bucket *known = &series->buckets.items[i];
        if (known->start_ns == bucket.start_ns && known->end_ns == bucket.end_ns) {
            known->count += bucket.count;
            return;
        }
    }
    hash_index_insert(&series->bucket_index, probe, series->buckets.count);
    ARRAY_PUSH(&series->buckets, bucket);
}

/// Removes a run of digits, and returns it without leading zeros.
static struct str take_digits(struct str *text)
{
    size_t length = 0;
    while (length < text->length && char_is_digit(text->chars[length])) {
        length++;
    }
    struct str digits = str_head(*text, length);
    *text = str_skip(*text, length);
    while (str_take_prefix(&digits, "0")) {
    }
    return digits;
}

/// Numbers count as numbers, so 1.10 follows 1.9; and 2.0-beta comes before 2.0.
static int compare_naturally(struct str a, struct str b)
{
    struct str x = a;
    struct str y = b;
    int order = 0;
    while (order == 0 && x.length > 0 && y.length > 0) {
        if (char_is_digit(x.chars[0]) && char_is_digit(y.chars[0])) {
            struct str m = take_digits(&x);
            struct str n = take_digits(&y);
            order = m.length != n.length ? COMPARE(m.length, n.length) : str_compare(m, n);
        } else {
            order = str_compare(str_head(x, 1), str_head(y, 1));
            x = str_skip(x, 1);
            y = str_skip(y, 1);
        }
    }
    if (order == 0) {
        order = str_starts_with(x, "-") || str_starts_with(y, "-") ? COMPARE(y.length, x.length)
                                                                   : COMPARE(x.length, y.length);
    }
    return order != 0 ? order : str_compare(a, b);
}

enum { SORTED_TEXTS = 4 };

struct sort_key {
    struct str texts[SORTED_TEXTS];
    uint32_t tie;
    uint32_t index;
};

static int compare_keys(const void *a, const void *b)
{
    const struct sort_key *x = a;
    const struct sort_key *y = b;
    int order = 0;
    for (size_t i = 0; i < SORTED_TEXTS && order == 0; i++) {
        order = compare_naturally(x->texts[i], y->texts[i]);
    }
    return order != 0 ? order : COMPARE(x->tie, y->tie);
}

static struct sort_key sort_key_of(const struct metric_set *set, const string_id ids[SORTED_TEXTS],
                                   uint32_t tie, uint32_t index)
{
    struct sort_key key = {.tie = tie, .index = index};
    for (size_t i = 0; i < SORTED_TEXTS; i++) {
        key.texts[i] = string_table_get(&set->strings, ids[i]);
    }
    return key;
}

/// Sorts `keys`, and puts `items` in the same order.
static void reorder(struct sort_key *keys, void *items, size_t count, size_t size)
{
    array_sort(keys, count, sizeof *keys, compare_keys);
    CLEANUP(memory_release) char *sorted = memory_allocate(count, size);
    for (size_t i = 0; i < count; i++) {
        memcpy(sorted + i * size, (char *)items + keys[i].index * size, size);
    }
    if (count > 0) {
        memcpy(items, sorted, count * size);
    }
}

static void sort_cohorts(struct metric_set *set)
{
    size_t count = set->cohorts.count;
    CLEANUP(memory_release) struct sort_key *keys = memory_allocate(count, sizeof *keys);
    CLEANUP(memory_release) uint32_t *moved_to = memory_allocate(count, sizeof *moved_to);
    for (uint32_t i = 0; i < count; i++) {
        const struct cohort *cohort = &set->cohorts.items[i].cohort;
        string_id ids[] = {cohort->device, cohort->system, cohort->version, cohort->build};
        keys[i] = sort_key_of(set, ids, 0, i);
    }
    reorder(keys, set->cohorts.items, count, sizeof *set->cohorts.items);
    for (uint32_t i = 0; i < count; i++) {
        moved_to[keys[i].index] = i;
    }
    for (size_t i = 0; i < set->series.count; i++) {
        set->series.items[i].key.cohort = moved_to[set->series.items[i].key.cohort];
    }
}

static int compare_buckets(const void *a, const void *b)
{
    const struct histogram_bucket *x = a;
    const struct histogram_bucket *y = b;
    return x->start_ns != y->start_ns ? COMPARE(x->start_ns, y->start_ns)
                                      : COMPARE(x->end_ns, y->end_ns);
}

void metric_set_finish(struct metric_set *set)
{
    sort_cohorts(set);
    CLEANUP(memory_release)
    struct sort_key *keys = memory_allocate(set->series.count, sizeof *keys);
    for (uint32_t i = 0; i < set->series.count; i++) {
        struct metric_series *series = &set->series.items[i];
        string_id ids[SORTED_TEXTS] = {series->key.signpost, series->key.category,
                                       series->key.quantity};
        keys[i] = sort_key_of(set, ids, series->key.cohort, i);
        ARRAY_SORT(&series->buckets, compare_buckets);
    }
    reorder(keys, set->series.items, set->series.count, sizeof *set->series.items);
}

void metric_set_deinit(struct metric_set *set)
{
    for (size_t i = 0; i < set->series.count; i++) {
        array_deinit(&set->series.items[i].buckets);
        hash_index_deinit(&set->series.items[i].bucket_index);
    }
    string_table_deinit(&set->strings);
    array_deinit(&set->cohorts);
    array_deinit(&set->series);
    warning_list_deinit(&set->warnings);
    hash_index_deinit(&set->cohort_index);
    hash_index_deinit(&set->series_index);
}
