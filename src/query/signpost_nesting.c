#include "query/signpost_nesting.h"

#include "base/memory.h"

/// Of the intervals that are open on a thread or in a process, only the latest are looked at.
enum { MOST_CANDIDATES = 256, MOST_LEVELS = 16 };

/// An interval of the outer name, selected or not: what lies in one that is not must not be given
/// to another.
struct outer {
    const struct signpost *signpost;
    bool counts;
    int64_t covered_to_ns;
    uint32_t latest; // One more than the index of its latest member, or 0.
};

/// A nested interval. `holder` is one more than the index of the member around it, or 0.
struct member {
    const struct signpost *signpost;
    uint32_t holder;
    uint32_t row;
};

struct named_rows {
    struct key_table keys;
    struct nested_list *rows;
};

/// Goes through the signposts in order of time.
struct sweep {
    const struct profile *profile;
    struct signpost_nesting *nesting;
    ARRAY(struct outer) outers;
    ARRAY(struct member) members;
    struct key_table ties;         // Processes, threads and ids...
    ARRAY(struct index_list) open; // ...and the outers that have each, earliest first.
    struct named_rows intervals;
    struct named_rows events;
    struct named_rows unrelated;
};

static void sweep_deinit(struct sweep *sweep)
{
    for (size_t i = 0; i < sweep->open.count; i++) {
        array_deinit(&sweep->open.items[i]);
    }
    array_deinit(&sweep->open);
    array_deinit(&sweep->outers);
    array_deinit(&sweep->members);
    key_table_deinit(&sweep->ties);
    key_table_deinit(&sweep->intervals.keys);
    key_table_deinit(&sweep->events.keys);
    key_table_deinit(&sweep->unrelated.keys);
}

enum tie { TIE_ID, TIE_THREAD, TIE_PROCESS, TIE_END_THREAD };

static bool has_id(const struct signpost *signpost)
{
    return signpost->id != 0 && signpost->id != SIGNPOST_ID_EXCLUSIVE;
}

static uint64_t tie_of(const struct profile *profile, const struct signpost *signpost, enum tie tie)
{
    thread_id thread = tie == TIE_END_THREAD ? signpost->end_thread : signpost->thread;
    uint64_t fields[] = {signpost_recording(profile, signpost),
                         (uint64_t)profile_process_of(profile, thread.index)->pid,
                         tie == TIE_ID ? key_pair(1, signpost->subsystem.index) : 0,
                         tie == TIE_ID        ? signpost->id
                         : tie == TIE_PROCESS ? UINT64_MAX
                                              : profile->threads.items[thread.index].tid};
    return hash_bytes(fields, sizeof fields);
}

static int64_t reach_of(const struct signpost *signpost)
{
    return signpost->kind == SIGNPOST_BEGIN ? INT64_MAX : signpost->end_ns;
}

static void open_outer(struct sweep *sweep, const struct signpost *signpost, bool counts)
{
    uint32_t index = (uint32_t)sweep->outers.count;
    ARRAY_PUSH(&sweep->outers, (struct outer){signpost, counts});
    for (enum tie tie = has_id(signpost) ? TIE_ID : TIE_THREAD; tie <= TIE_END_THREAD; tie++) {
        if (tie != TIE_PROCESS || counts) {
            uint32_t number = key_table_intern(&sweep->ties, tie_of(sweep->profile, signpost, tie));
            ARRAY_EXTEND(&sweep->open, (size_t)number + 1);
            ARRAY_PUSH(&sweep->open.items[number], index);
        }
    }
}

static struct outer *find_outer(struct sweep *sweep, const struct signpost *inner, enum tie tie)
{
    uint32_t number = 0;
    if (!key_table_find(&sweep->ties, tie_of(sweep->profile, inner, tie), &number)) {
        return NULL;
    }
    struct index_list *open = &sweep->open.items[number];
    while (open->count > 0 &&
           reach_of(sweep->outers.items[ARRAY_LAST(open)].signpost) < inner->start_ns) {
        open->count--;
    }
    for (size_t i = open->count; i-- > 0 && open->count - i <= MOST_CANDIDATES;) {
        struct outer *outer = &sweep->outers.items[open->items[i]];
        if (reach_of(outer->signpost) >= inner->end_ns) {
            return outer;
        }
    }
    return NULL;
}

static uint32_t add_to_row(struct named_rows *named, struct nested row)
{
    uint32_t index = key_table_intern(&named->keys, key_pair(row.parent, row.name.index));
    if (index == named->rows->count) {
        ARRAY_PUSH(named->rows, (struct nested){row.parent, row.depth, row.name});
    }
    struct nested *known = &named->rows->items[index];
    known->count++;
    known->total_ns += SMALLER(row.total_ns, INT64_MAX - known->total_ns);
    return index;
}

static void add_member(struct sweep *sweep, struct outer *outer, const struct signpost *inner)
{
    const struct member *members = sweep->members.items;
    uint32_t holder = outer->latest;
    while (holder != 0 && (members[holder - 1].signpost->end_ns < inner->end_ns ||
                           members[holder - 1].signpost->end_ns == inner->start_ns ||
                           members[holder - 1].signpost->name.index == inner->name.index ||
                           members[holder - 1].signpost->thread.index != inner->thread.index)) {
        holder = members[holder - 1].holder;
    }
    uint32_t parent = holder == 0 ? 0 : members[holder - 1].row;
    uint32_t depth = sweep->nesting->intervals.items[parent].depth + 1;
    uint32_t row = add_to_row(&sweep->intervals, (struct nested){parent, depth, inner->name, 1,
                                                                 signpost_length_ns(inner)});
    if (depth < MOST_LEVELS) {
        ARRAY_PUSH(&sweep->members, (struct member){inner, holder, row});
        outer->latest = (uint32_t)sweep->members.count;
    }
    int64_t new_ns = inner->end_ns - LARGER(inner->start_ns, outer->covered_to_ns);
    if (new_ns > 0) {
        sweep->nesting->covered_ns += SMALLER(new_ns, INT64_MAX - sweep->nesting->covered_ns);
        outer->covered_to_ns = inner->end_ns;
    }
}

static void place(struct sweep *sweep, const struct signpost *inner)
{
    struct outer *outer = has_id(inner) ? find_outer(sweep, inner, TIE_ID) : NULL;
    outer = outer != NULL ? outer : find_outer(sweep, inner, TIE_THREAD);
    if (outer == NULL) {
        if (inner->kind == SIGNPOST_INTERVAL && find_outer(sweep, inner, TIE_PROCESS) != NULL) {
            add_to_row(&sweep->unrelated,
                       (struct nested){0, 1, inner->name, 1, signpost_length_ns(inner)});
        }
    } else if (outer->counts && inner->kind == SIGNPOST_EVENT) {
        add_to_row(&sweep->events, (struct nested){0, 1, inner->name, 1,
                                                   inner->start_ns - outer->signpost->start_ns});
    } else if (outer->counts) {
        add_member(sweep, outer, inner);
    }
}

static int compare_totals(const void *left, const void *right)
{
    const struct nested *a = left;
    const struct nested *b = right;
    int order = COMPARE(b->total_ns, a->total_ns);
    return order != 0 ? order : COMPARE(a->name.index, b->name.index);
}

static int compare_means(const void *left, const void *right)
{
    const struct nested *a = left;
    const struct nested *b = right;
    int order = COMPARE(a->total_ns / a->count, b->total_ns / b->count);
    return order != 0 ? order : COMPARE(a->name.index, b->name.index);
}

struct placed_row {
    struct nested row;
    uint32_t index;
};

static int compare_siblings(const void *left, const void *right)
{
    const struct placed_row *a = left;
    const struct placed_row *b = right;
    int order = COMPARE(a->row.parent, b->row.parent);
    return order != 0 ? order : compare_totals(&a->row, &b->row);
}

static void order_depth_first(struct nested_list *rows)
{
    size_t count = rows->count - 1;
    CLEANUP(memory_release) struct placed_row *placed = memory_allocate(count, sizeof *placed);
    CLEANUP(memory_release) uint32_t *last_child = memory_allocate(rows->count, sizeof(uint32_t));
    for (uint32_t i = 1; i < rows->count; i++) {
        placed[i - 1] = (struct placed_row){rows->items[i], i};
    }
    array_sort(placed, count, sizeof *placed, compare_siblings);
    for (uint32_t i = 0; i < count; i++) {
        last_child[placed[i].row.parent] = i + 1;
    }
    CLEANUP(array_deinit) struct index_list pending = {0};
    rows->count = 0;
    for (uint32_t parent = 0;; parent = placed[pending.items[--pending.count]].index) {
        for (uint32_t i = last_child[parent]; i > 0 && placed[i - 1].row.parent == parent;) {
            ARRAY_PUSH(&pending, --i);
        }
        if (pending.count == 0) {
            return;
        }
        rows->items[rows->count++] = placed[ARRAY_LAST(&pending)].row;
    }
}

void signpost_nesting_init(struct signpost_nesting *nesting, const struct signpost_selection *outer)
{
    const struct profile *profile = outer->profile;
    *nesting = (struct signpost_nesting){0};
    CLEANUP(sweep_deinit)
    struct sweep sweep = {profile, nesting, .intervals.rows = &nesting->intervals,
                          .events.rows = &nesting->events, .unrelated.rows = &nesting->unrelated};
    add_to_row(&sweep.intervals, (struct nested){UINT32_MAX});
    CLEANUP(memory_release)
    bool *is_outer = memory_allocate(string_table_size(&profile->strings), 1);
    for (size_t i = 0; i < outer->list.count; i++) {
        is_outer[outer->list.items[i]->name.index] = true;
    }
    for (size_t i = 0, next = 0; i < profile->signposts.count; i++) {
        const struct signpost *signpost = &profile->signposts.items[i];
        bool is_selected = next < outer->list.count && outer->list.items[next] == signpost;
        bool is_whole = signpost->kind == SIGNPOST_INTERVAL;
        next += is_selected;
        if (is_outer[signpost->name.index] && signpost->kind != SIGNPOST_EVENT) {
            open_outer(&sweep, signpost, is_selected && is_whole);
            nesting->outer_ns += SMALLER(is_selected && is_whole ? signpost_length_ns(signpost) : 0,
                                         INT64_MAX - nesting->outer_ns);
        } else if (is_whole || signpost->kind == SIGNPOST_EVENT) {
            place(&sweep, signpost);
        }
    }
    order_depth_first(&nesting->intervals);
    ARRAY_SORT(&nesting->events, compare_means);
    ARRAY_SORT(&nesting->unrelated, compare_totals);
}

void signpost_nesting_deinit(struct signpost_nesting *nesting)
{
    array_deinit(&nesting->intervals);
    array_deinit(&nesting->events);
    array_deinit(&nesting->unrelated);
}
