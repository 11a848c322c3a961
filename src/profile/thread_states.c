#include "profile/thread_states.h"

#include "profile/builder.h"

struct sample_list {
    ARRAY_FIELDS(struct sample);
};

/// Tables can come from several files, each with threads of its own, so a thread goes by its tid.
struct joiner {
    const struct profile *profile;
    struct key_table tids;
    struct index_list threads;  // For each tid, that of the samples, or else of the states.
    struct sample_list waiting; // By thread, then time.
};

static void joiner_deinit(struct joiner *joiner)
{
    key_table_deinit(&joiner->tids);
    array_deinit(&joiner->threads);
    array_deinit(&joiner->waiting);
}

static uint32_t shared_thread(struct joiner *joiner, uint32_t thread)
{
    const struct thread *known = &joiner->profile->threads.items[thread];
    if (!known->has_tid) {
        return thread;
    }
    uint32_t number = key_table_intern(&joiner->tids, known->tid);
    if (number == joiner->threads.count) {
        ARRAY_PUSH(&joiner->threads, thread);
    }
    return joiner->threads.items[number];
}

static int compare_samples(const void *left, const void *right)
{
    const struct sample *a = left;
    const struct sample *b = right;
    int order = COMPARE((uint32_t)a->thread, (uint32_t)b->thread);
    order = order != 0 ? order : COMPARE(a->time_ns, b->time_ns);
    return order != 0 ? order : COMPARE(a->stack.index, b->stack.index);
}

/// A thread that is not running keeps its stack, so any sample within the wait will do.
static stack_id stack_during(const struct joiner *joiner, struct sample wait)
{
    const struct sample *samples = joiner->waiting.items;
    size_t low = 0;
    for (size_t high = joiner->waiting.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_samples(&samples[middle], &wait) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    bool is_within = low < joiner->waiting.count && samples[low].thread == wait.thread &&
                     samples[low].time_ns - wait.time_ns < wait.weight;
    return is_within ? samples[low].stack : (stack_id){0};
}

static void take_waiting_samples(struct joiner *joiner, struct table *table)
{
    size_t kept = 0;
    for (size_t i = 0; i < table->samples.count; i++) {
        struct sample sample = table->samples.items[i];
        shared_thread(joiner, sample.thread);
        if (sample.state == STATE_RUNNING) {
            table->samples.items[kept++] = sample;
        } else {
            table->weight -= sample.weight;
            ARRAY_PUSH(&joiner->waiting, sample);
        }
    }
    table->samples.count = kept;
    ARRAY_SORT(&joiner->waiting, compare_samples);
}

/// A process that only waits has no sample, so it comes over from the other file.
static uint32_t adopt_thread(struct profile *profile, uint32_t origin, uint32_t thread)
{
    struct process *process =
        &profile->processes.items[profile->threads.items[thread].process.index];
    for (uint32_t i = 1; i < profile->processes.count && process->origin != origin; i++) {
        if (profile->processes.items[i].origin == origin &&
            profile->processes.items[i].pid == process->pid) {
            profile->threads.items[thread].process.index = i;
            return thread;
        }
    }
    process->origin = profile->threads.items[thread].process.index == 0 ? process->origin : origin;
    return thread;
}

static bool join(struct profile *profile, struct table *states, struct table *table,
                 struct error *err)
{
    CLEANUP(joiner_deinit) struct joiner joiner = {profile};
    take_waiting_samples(&joiner, table);
    uint32_t origin = profile->runs.items[table->run].origin;
    for (size_t i = 0; i < states->samples.count; i++) {
        struct sample wait = states->samples.items[i];
        wait.thread =
            adopt_thread(profile, origin, shared_thread(&joiner, wait.thread)) & MAX_THREAD_INDEX;
        wait.stack = stack_during(&joiner, wait);
        if (wait.state != STATE_RUNNING && !table_add_sample(table, wait, 1, err)) {
            return false;
        }
    }
    table->has_timed_waits = true;
    states->has_stacks = false;
    states->samples.count = 0;
    states->weight = 0;
    return true;
}

static struct table *find_samples(struct profile *profile, const struct table *states)
{
    uint32_t recording = profile->runs.items[states->run].recording;
    for (size_t i = 0; i < profile->tables.count; i++) {
        struct table *table = &profile->tables.items[i];
        if (profile->runs.items[table->run].recording == recording && table->has_times &&
            table->rank < RANK_THREAD_STATES && table->unit == UNIT_NS && !table->has_timed_waits &&
            table->samples.count > 0 && table->counts.count == 0) {
            return table;
        }
    }
    return NULL;
}

bool thread_states_join(struct profile *profile, struct error *err)
{
    for (size_t i = 0; i < profile->tables.count; i++) {
        struct table *states = &profile->tables.items[i];
        struct table *table = states->rank == RANK_THREAD_STATES && states->samples.count > 0
                                  ? find_samples(profile, states)
                                  : NULL;
        if (table != NULL && !join(profile, states, table, err)) {
            return false;
        }
    }
    return true;
}
