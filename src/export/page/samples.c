// The page's samples, in order of time, and the tree of frames that their stacks make.
#include <inttypes.h>

#include "export/page/data.h"

/// Added to a state, for an entry that lasts from its time for as long as its weight.
enum { STATE_IS_TIMED = 4 };

struct entry {
    int64_t time_ns;
    int64_t weight;
    int64_t count;
    uint32_t node;
    uint32_t thread;
    uint32_t state;
};

struct entry_list {
    ARRAY_FIELDS(struct entry);
};

struct stack_numbering {
    uint32_t *frame_of; // By the profile's frame id; 0 until it is seen.
    uint32_t *node_of;  // By stack id; 0 until it is seen.
    struct index_list missing;
};

static void numbering_deinit(struct stack_numbering *numbering)
{
    memory_free(numbering->frame_of);
    memory_free(numbering->node_of);
    array_deinit(&numbering->missing);
}

/// Addresses are dropped, and so are the lines of system code, so that more stacks are alike.
static uint32_t number_frame(struct page_data *data, const struct frame *frame)
{
    uint32_t function = key_table_intern(&data->functions, frame->function.index);
    bool has_place = frame->line != 0 && !data->is_system[frame->function.index];
    uint32_t place =
        has_place ? key_table_intern(&data->places, key_pair(frame->file.index, frame->line)) : 0;
    uint32_t is_expanded = (frame->flags & FRAME_EXPANDED) != 0;
    return key_table_intern(&data->frames, key_pair(function * 2 + is_expanded, place));
}

static uint32_t number_stack(struct page_data *data, struct stack_numbering *numbering,
                             uint32_t piece)
{
    const struct stack_piece *pieces = data->profile->stacks.pieces.items;
    for (; piece != 0 && numbering->node_of[piece] == 0; piece = pieces[piece].parent.index) {
        ARRAY_PUSH(&numbering->missing, piece);
    }
    uint32_t node = numbering->node_of[piece];
    while (numbering->missing.count > 0) {
        piece = numbering->missing.items[--numbering->missing.count];
        const frame_id *frames = pieces[piece].frames;
        for (size_t i = 0; i < STACK_PIECE_FRAMES && frames[i].index != 0; i++) {
            uint32_t *frame = &numbering->frame_of[frames[i].index];
            if (*frame == 0) {
                *frame = number_frame(data, &data->profile->frames.items[frames[i].index]);
            }
            node = key_table_intern(&data->nodes, key_pair(node, *frame));
        }
        numbering->node_of[piece] = node;
    }
    return node;
}

static void gather(struct page_data *data, struct entry_list *entries)
{
    const struct selection *selection = data->page->samples;
    CLEANUP(numbering_deinit)
    struct stack_numbering numbering = {memory_allocate(data->profile->frames.count, 4),
                                        memory_allocate(data->profile->stacks.pieces.count, 4)};
    for (struct sample_cursor at = {0}; selection_next(selection, &at);) {
        const struct sample *sample = at.sample;
        bool is_timed = table_entry_is_timed(selection->parts.items[at.part].table, sample);
        struct entry entry = {selection->has_times ? LARGER(sample->time_ns, 0) : 0,
                              sample->weight,
                              at.count,
                              number_stack(data, &numbering, sample->stack.index),
                              key_table_intern(&data->threads, sample->thread),
                              sample->state + (is_timed ? STATE_IS_TIMED : 0U)};
        ARRAY_PUSH(entries, entry);
        data->end_ns = LARGER(data->end_ns, entry.time_ns + (is_timed ? entry.weight : 1));
    }
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    int order = COMPARE(a->time_ns, b->time_ns);
    order = order != 0 ? order : COMPARE(a->thread, b->thread);
    order = order != 0 ? order : COMPARE(a->node, b->node);
    order = order != 0 ? order : COMPARE(a->state, b->state);
    return order != 0 ? order : COMPARE(a->weight, b->weight);
}

/// The shortest of 1, 2, 5, 10, 20... microseconds that makes few enough steps.
static int64_t choose_step(int64_t length_ns)
{
    static const int64_t factors[] = {1, 2, 5};
    for (int64_t decade = NS_PER_US;; decade *= 10) {
        for (size_t i = 0; i < COUNT_OF(factors); i++) {
            if (length_ns / (decade * factors[i]) < PAGE_MOST_STEPS) {
                return decade * factors[i];
            }
        }
    }
}

/// A window of whole steps then holds the same weight as before. A wait that reaches into the next
/// step stays as it is, since a window can cut it.
static void move_to_steps(struct entry_list *entries, int64_t step_ns)
{
    for (size_t i = 0; i < entries->count; i++) {
        struct entry *entry = &entries->items[i];
        int64_t offset_ns = entry->time_ns % step_ns;
        if (entry->state < STATE_IS_TIMED || entry->weight <= step_ns - offset_ns) {
            entry->time_ns -= offset_ns;
            entry->state %= STATE_IS_TIMED;
        }
    }
}

static void join_alike(struct entry_list *entries)
{
    size_t count = 0;
    for (size_t i = 0; i < entries->count; i++) {
        struct entry entry = entries->items[i];
        struct entry *last = &entries->items[count - (count > 0)];
        if (count > 0 && entry.time_ns == last->time_ns && entry.thread == last->thread &&
            entry.node == last->node && entry.state == last->state &&
            entry.state < STATE_IS_TIMED) {
            last->weight += entry.weight;
            last->count += entry.count;
        } else {
            entries->items[count++] = entry;
        }
    }
    entries->count = count;
}

static void merge(struct page_data *data, struct entry_list *entries)
{
    size_t count = entries->count;
    if (data->page->samples->has_times && count > PAGE_MOST_SAMPLES) {
        data->step_ns = choose_step(data->end_ns);
        move_to_steps(entries, data->step_ns);
        warning_add(&data->warnings, SEVERITY_NOTE, "merged_in_time",
                    "%zu samples are more than the %d that a page keeps apart, so they are merged "
                    "in steps of %s. Weights stay exact, and a window is widened to whole steps; "
                    "--start and --end make a page of a part, in full detail",
                    count, PAGE_MOST_SAMPLES, unit_format_duration(data->step_ns).chars);
    }
    ARRAY_SORT(entries, compare_entries);
    join_alike(entries);
}

/// A difference as a number from 0 up: 0, -1, 1, -2...
static uint64_t zigzag(int64_t difference)
{
    return difference < 0 ? (uint64_t)-difference * 2 - 1 : (uint64_t)difference * 2;
}

static void write_entries(struct page_data *data, const struct entry *entries, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        data_cell(data, (uint64_t)(entries[i].time_ns - (i == 0 ? 0 : entries[i - 1].time_ns)));
    }
    for (size_t i = 0; i < count; i++) {
        data_cell(data, zigzag((int64_t)entries[i].node - (i == 0 ? 0 : entries[i - 1].node)));
    }
    for (size_t i = 0; i < count; i++) {
        data_cell(data, (uint64_t)entries[i].weight);
    }
    for (size_t i = 0; i < count; i++) {
        data_cell(data, (uint64_t)entries[i].count);
    }
    for (size_t i = 0; i < count; i++) {
        data_cell(data, entries[i].thread);
    }
    for (size_t i = 0; i < count; i++) {
        data_cell(data, entries[i].state);
    }
}

static void write_tree(struct page_data *data)
{
    for (size_t i = 0; i < data->nodes.keys.count; i++) {
        data_cell(data, i - key_high(&data->nodes, i));
    }
    for (size_t i = 0; i < data->nodes.keys.count; i++) {
        data_cell(data, key_low(&data->nodes, i));
    }
    for (size_t i = 0; i < data->frames.keys.count; i++) {
        data_cell(data, key_high(&data->frames, i));
    }
    for (size_t i = 0; i < data->frames.keys.count; i++) {
        data_cell(data, key_high(&data->places, key_low(&data->frames, i)));
    }
    for (size_t i = 0; i < data->frames.keys.count; i++) {
        data_cell(data, key_low(&data->places, key_low(&data->frames, i)));
    }
}

void data_add_samples(struct page_data *data)
{
    CLEANUP(array_deinit) struct entry_list entries = {0};
    if (data->page->samples != NULL) {
        gather(data, &entries);
        merge(data, &entries);
    }
    ARRAY_EXTEND(&data->running, data->nodes.keys.count);
    ARRAY_EXTEND(&data->waiting, data->nodes.keys.count);
    for (size_t i = 0; i < entries.count; i++) {
        const struct entry *entry = &entries.items[i];
        int64_t *weights = entry->state % STATE_IS_TIMED == STATE_RUNNING ? data->running.items
                                                                          : data->waiting.items;
        weights[entry->node] += entry->weight;
    }
    data_key(data, "sampleCount");
    data_number(data, (int64_t)entries.count);
    data_key(data, "nodeCount");
    data_number(data, (int64_t)data->nodes.keys.count);
    data_key(data, "frameCount");
    data_number(data, (int64_t)data->frames.keys.count);
    write_entries(data, entries.items, entries.count);
    write_tree(data);
}
