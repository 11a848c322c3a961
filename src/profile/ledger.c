#include "profile/ledger.h"

#include <math.h>

enum { MOST_STEPS = 4096, NARROWEST_STEP_NS = 1024 };

/// Stands for the entry of a block that was allocated outside the window.
#define NO_ENTRY UINT32_MAX

/// Estimates are not whole numbers until they are added up.
struct sums {
    double count;
    double bytes;
};

struct ledger_entry {
    struct heap_entry entry;
    struct sums of[HEAP_MEASURES];
};

struct ledger_process {
    struct heap_track track;
    struct block_table blocks;
    struct mapping_list mappings;
    double live_bytes;
    int64_t changed_ns; // When `live_bytes` last did.
    int64_t step_ns;    // A power of two.
};

struct ledger_thread {
    struct block last_freed;
    int64_t last_freed_ns;
    bool has_unmapped;
};

static int64_t whole(double amount)
{
    return (int64_t)(SMALLER(LARGER(amount, 0), (double)HEAP_MAX_AMOUNT) + 0.5);
}

static size_t add_heap(struct ledger *ledger, uint32_t run, enum heap_source source,
                       const struct heap_window *window)
{
    struct heap *heap = profile_add_heap(ledger->profile, run, source);
    heap->has_times = true;
    heap->awaits_window = window->is_named && window->spans == NULL;
    heap->interval_bytes = source == HEAP_TRACED ? (int64_t)ledger->interval_bytes : 0;
    return ledger->profile->heaps.count - 1;
}

void ledger_init(struct ledger *ledger, struct profile *profile, uint32_t run,
                 const struct heap_window *window, int64_t interval_bytes, int64_t bias_bytes)
{
    *ledger = (struct ledger){profile, heap_window_spans(window, run),
                              window->has_bounds ? window->bounds : (struct span){0, INT64_MAX},
                              (double)interval_bytes, bias_bytes};
    ledger->blocks.heap = add_heap(ledger, run, HEAP_TRACED, window);
    ledger->mappings.heap = add_heap(ledger, run, HEAP_MAPPINGS, window);
    ledger->blocks.last_key = ledger->mappings.last_key = UINT64_MAX;
}

void ledger_switch(struct ledger *ledger, thread_id thread)
{
    process_id process = ledger->profile->threads.items[thread.index].process;
    uint32_t process_index = key_table_intern(&ledger->process_ids, process.index);
    uint32_t thread_index = key_table_intern(&ledger->thread_ids, thread.index);
    if (process_index == ledger->processes.count) {
        ARRAY_PUSH(&ledger->processes,
                   (struct ledger_process){{process}, .step_ns = NARROWEST_STEP_NS});
    }
    ARRAY_EXTEND(&ledger->threads, (size_t)thread_index + 1);
    ledger->thread_id = thread;
    ledger->thread = &ledger->threads.items[thread_index];
    ledger->process = &ledger->processes.items[process_index];
}

/// A sampled block stands for as many as it takes, on average, for one to be chosen.
static struct sums weigh(const struct ledger *ledger, const struct ledger_book *book,
                         const struct block *block)
{
    if (ledger->interval_bytes == 0 || book == &ledger->mappings) {
        return (struct sums){!block->is_remnant, (double)block->size};
    }
    double chance = -expm1(-(double)(block->size + ledger->bias_bytes) / ledger->interval_bytes);
    return (struct sums){1 / chance, round((double)block->size / chance)};
}

static void add(struct sums *sums, struct sums more, double sign)
{
    sums->count += sign * more.count;
    sums->bytes += sign * more.bytes;
}

static void widen_steps(struct ledger_process *process)
{
    struct heap_step *steps = process->track.steps.items;
    process->step_ns *= 2;
    size_t count = 1;
    for (size_t i = 1; i < process->track.steps.count; i++) {
        struct heap_step *last = &steps[count - 1];
        if ((steps[i].time_ns ^ last->time_ns) < process->step_ns) {
            last->most_bytes = LARGER(last->most_bytes, steps[i].most_bytes);
            last->last_bytes = steps[i].last_bytes;
        } else {
            steps[count++] = steps[i];
        }
    }
    process->track.steps.count = count;
}

static void add_step(struct ledger_process *process, int64_t time_ns, int64_t level)
{
    struct heap_track *track = &process->track;
    while (track->steps.count == MOST_STEPS) {
        widen_steps(process);
    }
    if (track->steps.count == 0 ||
        (time_ns ^ ARRAY_LAST(&track->steps).time_ns) >= process->step_ns) {
        ARRAY_PUSH(&track->steps, (struct heap_step){time_ns});
    }
    struct heap_step *step = &ARRAY_LAST(&track->steps);
    step->most_bytes = LARGER(step->most_bytes, level);
    step->last_bytes = level;
}

/// The level that has held since the last change is a peak if it held within the window.
static void close_level(const struct ledger *ledger, struct ledger_process *process)
{
    struct heap_track *track = &process->track;
    int64_t level = whole(process->live_bytes);
    if (level > track->peak_bytes) {
        const struct span *span = heap_spans_find(ledger->spans, process->changed_ns);
        if (span != NULL && span->start_ns <= ledger->now_ns) {
            track->peak_bytes = level;
            track->peak_ns = LARGER(process->changed_ns, span->start_ns);
        }
    }
    if (ledger->now_ns >= ledger->bounds.start_ns && process->changed_ns < ledger->bounds.end_ns) {
        add_step(process, LARGER(process->changed_ns, ledger->bounds.start_ns), level);
    }
    process->changed_ns = ledger->now_ns;
}

static void change_level(struct ledger *ledger, double bytes)
{
    close_level(ledger, ledger->process);
    ledger->process->live_bytes += bytes;
}

/// Counts the block if it is allocated within the window, and returns its bytes.
static double open_block(struct ledger *ledger, struct ledger_book *book, struct block *block,
                         stack_id stack)
{
    struct sums weight = weigh(ledger, book, block);
    const struct span *span = heap_spans_find(ledger->spans, ledger->now_ns);
    if (span == NULL || span->start_ns > ledger->now_ns) {
        return weight.bytes;
    }
    uint64_t key = key_pair(ledger->thread_id.index, stack.index);
    if (key != book->last_key) {
        book->last_key = key;
        book->last_entry = key_table_intern(&book->keys, key);
    }
    if (book->last_entry == book->entries.count) {
        ARRAY_PUSH(&book->entries,
                   (struct ledger_entry){{stack, ledger->thread_id, .time_ns = ledger->now_ns}});
    }
    block->entry = book->last_entry;
    add(&book->entries.items[block->entry].of[HEAP_ALLOCATED], weight, 1);
    return weight.bytes;
}

/// Counts what the block's end at `end_ns` makes of it, or with a `sign` of -1 takes that back.
/// INT64_MAX is never. Returns its bytes.
static double close_block(struct ledger *ledger, struct ledger_book *book,
                          const struct block *block, int64_t end_ns, double sign)
{
    struct sums weight = weigh(ledger, book, block);
    if (block->entry == NO_ENTRY) {
        return weight.bytes;
    }
    struct ledger_entry *entry = &book->entries.items[block->entry];
    if (end_ns - block->time_ns < HEAP_BRIEF_NS) {
        add(&entry->of[HEAP_BRIEF], weight, sign);
        entry->entry.largest_brief_bytes = LARGER(entry->entry.largest_brief_bytes, block->size);
    }
    if (end_ns >= heap_spans_find(ledger->spans, block->time_ns)->end_ns) {
        add(&entry->of[HEAP_LIVE], weight, sign);
    }
    if (end_ns == INT64_MAX) {
        add(&entry->of[HEAP_LEAKED], weight, sign);
    }
    return weight.bytes;
}

/// A block at the same address was freed in some way that the tracer did not see.
static void insert(struct ledger *ledger, struct block block, double bytes)
{
    struct block *slot = block_table_slot(&ledger->process->blocks, block.address);
    if (slot->address != 0) {
        bytes -= close_block(ledger, &ledger->blocks, slot, ledger->now_ns, 1);
    }
    block_table_fill(&ledger->process->blocks, slot, block);
    change_level(ledger, bytes);
}

void ledger_allocate(struct ledger *ledger, uint64_t address, int64_t size, stack_id stack)
{
    if (address != 0) {
        struct block block = {address, size, ledger->now_ns, NO_ENTRY};
        double bytes = open_block(ledger, &ledger->blocks, &block, stack);
        insert(ledger, block, bytes);
    }
}

void ledger_free(struct ledger *ledger, uint64_t address)
{
    struct block *slot = block_table_slot(&ledger->process->blocks, address);
    ledger->thread->last_freed = *slot;
    ledger->thread->last_freed_ns = ledger->now_ns;
    if (slot->address != 0) {
        change_level(ledger, -close_block(ledger, &ledger->blocks, slot, ledger->now_ns, 1));
        block_table_remove(&ledger->process->blocks, slot);
    }
}

void ledger_keep(struct ledger *ledger)
{
    struct ledger_thread *thread = ledger->thread;
    if (thread->last_freed.address != 0) {
        insert(
            ledger, thread->last_freed,
            close_block(ledger, &ledger->blocks, &thread->last_freed, thread->last_freed_ns, -1));
        thread->last_freed.address = 0;
    }
}

void ledger_unmap(struct ledger *ledger, uint64_t address, int64_t size)
{
    ledger->thread->has_unmapped = false;
    for (struct block piece;
         mapping_list_take(&ledger->process->mappings, address, size, &piece);) {
        close_block(ledger, &ledger->mappings, &piece, ledger->now_ns, 1);
        ledger->thread->has_unmapped = true;
    }
}

void ledger_map(struct ledger *ledger, uint64_t address, int64_t size, stack_id stack)
{
    ledger_unmap(ledger, address, size);
    if (size > 0) {
        struct block mapping = {address, size, ledger->now_ns, NO_ENTRY};
        open_block(ledger, &ledger->mappings, &mapping, stack);
        mapping_list_add(&ledger->process->mappings, mapping);
    }
}

void ledger_remap(struct ledger *ledger, uint64_t address, int64_t size, stack_id stack)
{
    if (ledger->thread->has_unmapped) {
        ledger_map(ledger, address, size, stack);
    }
}

static void close_all(struct ledger *ledger, struct ledger_process *process, int64_t end_ns)
{
    for (size_t i = 0; i < process->blocks.capacity; i++) {
        if (process->blocks.slots[i].address != 0) {
            close_block(ledger, &ledger->blocks, &process->blocks.slots[i], end_ns, 1);
        }
    }
    for (size_t i = 0; i < process->mappings.count; i++) {
        close_block(ledger, &ledger->mappings, &process->mappings.items[i], end_ns, 1);
    }
    block_table_deinit(&process->blocks);
    array_deinit(&process->mappings);
    close_level(ledger, process);
    process->live_bytes = 0;
}

void ledger_restart(struct ledger *ledger)
{
    close_all(ledger, ledger->process, ledger->now_ns);
    ledger->process->track.has_exited = false;
}

void ledger_exit(struct ledger *ledger)
{
    ledger->process->track.has_exited = true;
}

static void close_book(struct ledger *ledger, struct ledger_book *book)
{
    struct heap *heap = &ledger->profile->heaps.items[book->heap];
    heap->last_ns = ledger->now_ns;
    for (size_t i = 0; i < book->entries.count; i++) {
        struct ledger_entry *entry = &book->entries.items[i];
        struct sums all = entry->of[HEAP_ALLOCATED];
        for (size_t measure = 0; measure < HEAP_MEASURES; measure++) {
            struct sums sums = entry->of[measure];
            entry->entry.of[measure] = (struct heap_amount){whole(SMALLER(sums.count, all.count)),
                                                            whole(SMALLER(sums.bytes, all.bytes))};
        }
        ARRAY_PUSH(&heap->entries, entry->entry);
    }
    key_table_deinit(&book->keys);
    array_deinit(&book->entries);
}

void ledger_finish(struct ledger *ledger, int64_t end_ns)
{
    if (ledger->profile == NULL) {
        return;
    }
    ledger_advance(ledger, end_ns);
    for (size_t i = 0; i < ledger->processes.count; i++) {
        close_all(ledger, &ledger->processes.items[i], INT64_MAX);
        ARRAY_PUSH(&ledger->profile->heaps.items[ledger->blocks.heap].tracks,
                   ledger->processes.items[i].track);
    }
    close_book(ledger, &ledger->blocks);
    close_book(ledger, &ledger->mappings);
    key_table_deinit(&ledger->process_ids);
    array_deinit(&ledger->processes);
    key_table_deinit(&ledger->thread_ids);
    array_deinit(&ledger->threads);
    *ledger = (struct ledger){0};
}
