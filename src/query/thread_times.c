#include "query/thread_times.h"

#include "base/memory.h"
#include "query/buckets.h"

enum { MOST_SLICES = 200 };
#define SHORTEST_SLICE_NS (50 * NS_PER_MS)
/// The cores count as full from this load, which leaves room for other processes.
#define FULL_LOAD 0.75

struct gatherer {
    const struct view *view;
    struct thread_time *by_thread;
    bool *is_present;
    uint32_t *leaves;
    struct key_table places; // A thread and whether it waits, then a label.
    ARRAY(int64_t) place_weights;
};

static void gatherer_deinit(struct gatherer *gatherer)
{
    memory_free(gatherer->by_thread);
    memory_free(gatherer->is_present);
    memory_free(gatherer->leaves);
    key_table_deinit(&gatherer->places);
    array_deinit(&gatherer->place_weights);
}

static int64_t weight_in_window(const struct selection *selection, const struct part *part,
                                const struct sample *sample)
{
    if (!selection->has_window) {
        return sample->weight;
    }
    if (sample->state == STATE_RUNNING || selection->unit != UNIT_NS) {
        return part_holds_time(part, sample->time_ns) ? sample->weight : 0;
    }
    int64_t end_ns = sample->time_ns + SMALLER(sample->weight, MAX_TIME_NS);
    return part_overlap_ns(part, (struct span){sample->time_ns, end_ns});
}

static void gather_part(struct gatherer *gatherer, const struct part *part, bool *measures)
{
    const struct selection *selection = &gatherer->view->selection;
    bool has_state[STATE_BLOCKED + 1] = {false};
    for (size_t i = 0; i < part->table->samples.count; i++) {
        const struct sample *sample = &part->table->samples.items[i];
        has_state[sample->state] = true;
        if (!selection->keeps_thread[sample->thread] ||
            (selection->keeps_stack != NULL && !selection->keeps_stack[sample->stack.index])) {
            continue;
        }
        gatherer->is_present[sample->thread] = true;
        int64_t weight = weight_in_window(selection, part, sample);
        gatherer->by_thread[sample->thread].in_state[sample->state] += weight;
        // Where a thread lost its core is not what it waits in.
        if (sample->state == STATE_RUNNABLE && part->table->has_timed_waits) {
            continue;
        }
        uint32_t doing = (uint32_t)sample->thread << 1 | (sample->state != STATE_RUNNING);
        uint32_t place = key_table_intern(&gatherer->places,
                                          key_pair(doing, gatherer->leaves[sample->stack.index]));
        if (place == gatherer->place_weights.count) {
            ARRAY_PUSH(&gatherer->place_weights, 0);
        }
        gatherer->place_weights.items[place] += weight;
    }
    // A table of raw samples has a few of waiting threads even when waiting is not recorded.
    bool is_timed = selection->unit == UNIT_NS && !part->table->is_wall_time;
    bool has_waits = has_state[STATE_RUNNABLE] || has_state[STATE_BLOCKED];
    measures[STATE_RUNNING] &= is_timed;
    for (int state = STATE_RUNNABLE; state <= STATE_BLOCKED; state++) {
        measures[state] &=
            is_timed && (part->table->has_timed_waits ? true
                         : part->run->conditions.samples_waiting_threads
                             ? has_waits
                             : has_state[state] && part->table->rank != RANK_RAW_SAMPLES);
    }
}

void hottest_offer(struct hottest *hottest, const struct view *view, struct hottest other)
{
    const struct label *labels = view->labels.items;
    if (other.weight > hottest->weight ||
        (other.weight == hottest->weight && other.weight > 0 &&
         label_compare(&labels[other.label], &labels[hottest->label]) < 0)) {
        *hottest = other;
    }
}

static int compare_threads(const void *left, const void *right)
{
    const struct thread_time *a = left;
    const struct thread_time *b = right;
    int order = COMPARE(b->selected.weight, a->selected.weight);
    order = order != 0 ? order : COMPARE(b->waiting.weight, a->waiting.weight);
    return order != 0 ? order : COMPARE(a->thread, b->thread);
}

void thread_times_init(struct thread_times *times, const struct view *view)
{
    const struct selection *selection = &view->selection;
    size_t count = selection->profile->threads.count;
    *times = (struct thread_times){.measures = {true, true, true}};
    CLEANUP(gatherer_deinit)
    struct gatherer gatherer = {view, memory_allocate(count, sizeof(struct thread_time)),
                                memory_allocate(count, sizeof(bool)), view_leaf_labels(view)};
    bool has_length = true;
    for (size_t i = 0; i < selection->parts.count; i++) {
        const struct part *part = &selection->parts.items[i];
        gather_part(&gatherer, part, times->measures);
        has_length &= part->table->has_times || part->run->conditions.duration_ns != UNKNOWN;
        times->window_ns = SMALLER(times->window_ns + part_window_ns(part), MAX_TIME_NS);
    }
    times->window_ns = has_length ? times->window_ns : UNKNOWN;
    for (size_t i = 0; i < gatherer.place_weights.count; i++) {
        uint64_t key = gatherer.places.keys.items[i];
        struct thread_time *thread = &gatherer.by_thread[key >> 33];
        hottest_offer((key >> 32 & 1) != 0 ? &thread->waiting : &thread->running, view,
                      (struct hottest){(uint32_t)key, gatherer.place_weights.items[i]});
    }
    for (uint32_t i = 0; i < count; i++) {
        if (gatherer.is_present[i]) {
            struct thread_time thread = gatherer.by_thread[i];
            thread.thread = i;
            thread.selected =
                (struct tally){selection->thread_weights[i], selection->thread_samples[i]};
            ARRAY_PUSH(&times->threads, thread);
        }
    }
    ARRAY_SORT(&times->threads, compare_threads);
}

void thread_times_deinit(struct thread_times *times)
{
    array_deinit(&times->threads);
}

/// Returns how many threads ran in the slice if they filled the cores and outnumbered them, else 0.
static int64_t crowd_in_slice(const struct buckets *slices, size_t slice, size_t thread_count,
                              double cores)
{
    double sum = (double)slices->all[slice];
    if (sum < FULL_LOAD * cores * (double)slices->width_ns) {
        return 0;
    }
    int64_t threads = 0;
    double squares = 0;
    for (size_t i = 0; i < thread_count; i++) {
        double weight = slices->of_thread[i] == NULL ? 0 : (double)slices->of_thread[i][slice];
        threads += weight > 0;
        squares += weight * weight;
    }
    // So many equally busy threads would share the time as these do. One that only wakes up
    // briefly hardly counts.
    return sum * sum / squares > cores + 0.5 ? threads : 0;
}

/// The same where the slices also hold the time that threads waited for a core.
static int64_t demand_in_slice(const struct buckets *slices, size_t slice, double cores)
{
    double threads = (double)slices->all[slice] / (double)slices->width_ns;
    return threads > cores + 0.5 ? (int64_t)(threads + 0.5) : 0;
}

struct crowding crowding_find(const struct selection *selection)
{
    const struct part *part = &selection->parts.items[0];
    struct crowding crowding = {part->run->conditions.core_count};
    if (crowding.cores <= 0) {
        crowding.are_cores_seen = part->run->cores_seen > 0;
        crowding.cores = crowding.are_cores_seen ? part->run->cores_seen : UNKNOWN;
    }
    if (crowding.cores == UNKNOWN || selection->parts.count > 1 || !selection->has_times ||
        !selection_is_cpu_time(selection)) {
        return crowding;
    }
    CLEANUP(buckets_deinit) struct buckets slices = {0};
    struct selection ready = *selection;
    ready.keeps_state[STATE_RUNNABLE] = selection->has_timed_waits;
    buckets_init(&slices, &ready, MOST_SLICES, SHORTEST_SLICE_NS);
    int64_t busy = 0;
    int64_t crowded = 0;
    int64_t most = 0;
    for (size_t i = 0; i < slices.count; i++) {
        int64_t threads = selection->has_timed_waits
                              ? demand_in_slice(&slices, i, (double)crowding.cores)
                              : crowd_in_slice(&slices, i, selection->profile->threads.count,
                                               (double)crowding.cores);
        busy += slices.all[i] > 0;
        crowded += threads > 0;
        most = LARGER(most, threads);
    }
    // One slice may only hold the handover from one thread to the next.
    if (crowded >= 2 && 10 * crowded >= busy) {
        crowding.crowded_ns = SMALLER(crowded * slices.width_ns, part_window_ns(part));
        crowding.most_threads = most;
    }
    return crowding;
}
