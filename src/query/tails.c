#include "query/tails.h"

enum { LONGEST_CYCLE = 4 };

/// If the `count` labels end with a cycle written twice, returns the cycle's length.
static size_t repeated_length(const uint32_t *labels, size_t count)
{
    for (size_t length = 1; length <= LONGEST_CYCLE && 2 * length <= count; length++) {
        const uint32_t *last = labels + count - length;
        if (last[length - 1] == last[-1] &&
            memcmp(last, last - length, length * sizeof *labels) == 0) {
            return length;
        }
    }
    return 0;
}

/// Writes the path's tail, leaf first, after the labels that are in use.
static struct tail take_tail(struct tails *tails, const struct path *path)
{
    struct tail tail = {.start = tails->labels.count};
    size_t depth = tails->depth == 0 ? path->depth : SMALLER(tails->depth, path->depth);
    // A cycle is known only when its repeat is whole, so look that far beyond the cut.
    size_t most = depth + LONGEST_CYCLE;
    ARRAY_RESERVE(&tails->labels, tail.start + most);
    uint32_t *labels = tails->labels.items + tail.start;
    size_t count = 0;
    for (size_t i = path->depth; i > 0 && count < most; i--) {
        labels[count++] = path->labels[i - 1];
        size_t repeated = repeated_length(labels, count);
        count -= repeated;
        tail.is_folded |= repeated > 0 && count <= depth;
    }
    tail.is_cut = count > depth;
    tail.length = (uint32_t)SMALLER(count, depth);
    return tail;
}

void tails_add(struct tails *tails, const struct path *path)
{
    struct tail tail = take_tail(tails, path);
    tail.tally = path->tally;
    const uint32_t *labels = tails->labels.items;
    uint64_t hash = tail.is_cut;
    for (size_t i = 0; i < tail.length; i++) {
        hash = hash_mix(hash, labels[tail.start + i]);
    }
    struct hash_probe probe = hash_index_probe(&tails->index, hash);
    for (uint32_t i = 0; hash_index_next(&tails->index, &probe, &i);) {
        struct tail *known = &tails->all.items[i];
        if (known->length == tail.length && known->is_cut == tail.is_cut &&
            memcmp(labels + known->start, labels + tail.start, tail.length * sizeof *labels) == 0) {
            known->is_folded |= tail.is_folded;
            tally_add(&known->tally, tail.tally);
            return;
        }
    }
    hash_index_insert(&tails->index, probe, tails->all.count);
    ARRAY_PUSH(&tails->all, tail);
    tails->labels.count += tail.length;
}

struct sorted_tail {
    const struct tails *tails;
    const struct label *labels;
    uint32_t index;
};

static int compare_tails(const void *left, const void *right)
{
    const struct sorted_tail *sorted = left;
    const struct tails *tails = sorted->tails;
    const struct tail *a = &tails->all.items[sorted->index];
    const struct tail *b = &tails->all.items[((const struct sorted_tail *)right)->index];
    int order = COMPARE(b->tally.weight, a->tally.weight);
    for (size_t i = 0; order == 0 && i < SMALLER(a->length, b->length); i++) {
        order = label_compare(&sorted->labels[tails->labels.items[a->start + i]],
                              &sorted->labels[tails->labels.items[b->start + i]]);
    }
    order = order != 0 ? order : COMPARE(a->length, b->length);
    return order != 0 ? order : COMPARE(a->is_cut, b->is_cut);
}

void tails_rank(const struct tails *tails, const struct view *view, int64_t least,
                struct index_list *out)
{
    CLEANUP(array_deinit) ARRAY(struct sorted_tail) sorted = {0};
    for (uint32_t i = 0; i < tails->all.count; i++) {
        if (tails->all.items[i].tally.weight >= least) {
            ARRAY_PUSH(&sorted, (struct sorted_tail){tails, view->labels.items, i});
        }
    }
    ARRAY_SORT(&sorted, compare_tails);
    for (size_t i = 0; i < sorted.count; i++) {
        ARRAY_PUSH(out, sorted.items[i].index);
    }
}

void tails_deinit(struct tails *tails)
{
    array_deinit(&tails->all);
    array_deinit(&tails->labels);
    hash_index_deinit(&tails->index);
}
