#include "query/waits.h"

#include "base/memory.h"

/// The frames that tell the kind of a wait lie this near the leaf.
enum { TELLING_FRAMES = 8 };

static const char *const kind_names[WAIT_KINDS] = {[WAIT_UNKNOWN] = "unknown",
                                                   [WAIT_MUTEX] = "mutex",
                                                   [WAIT_LOCK] = "lock",
                                                   [WAIT_CONDITION] = "condition",
                                                   [WAIT_SLEEP] = "sleep",
                                                   [WAIT_JOIN] = "join",
                                                   [WAIT_CHILD] = "child",
                                                   [WAIT_IO] = "io",
                                                   [WAIT_POLL] = "poll",
                                                   [WAIT_SIGNAL] = "signal",
                                                   [WAIT_PAGE_FAULT] = "page fault"};

/// What the names of the system's waiting functions start with, less their underscores.
static const struct {
    enum wait_kind kind;
    const char *const *starts;
} callers[] = {
    {WAIT_JOIN,
     (const char *const[]){"pthread_join", "pthread_clockjoin", "std::thread::join", NULL}},
    {WAIT_MUTEX,
     (const char *const[]){"psynch_mutexwait", "pthread_mutex_", "std::sys::sync::mutex::", NULL}},
    {WAIT_LOCK, (const char *const[]){"psynch_rw_", "pthread_rwlock_", "os_unfair_lock_",
                                      "DISPATCH_WAIT_FOR_QUEUE", "dispatch_once_wait", "flock",
                                      "std::sys::sync::rwlock::", NULL}},
    {WAIT_CONDITION, (const char *const[]){"psynch_cvwait", "pthread_cond_", "pthread_barrier_",
                                           "semaphore_wait", "semaphore_timedwait", "sem_wait",
                                           "dispatch_group_wait", "workq_kernreturn", NULL}},
    {WAIT_SLEEP, (const char *const[]){"nanosleep", "clock_nanosleep", "mach_wait_until", NULL}},
    {WAIT_CHILD, (const char *const[]){"wait4", "waitpid", "waitid", NULL}},
    {WAIT_POLL,
     (const char *const[]){"mach_msg", "kevent", "select", "pselect", "poll", "epoll_wait", NULL}},
    {WAIT_SIGNAL, (const char *const[]){"sigsuspend", "sigwait", NULL}},
};

/// Calls that may name no more than a function of the program does, so they count only as a leaf.
static const char *const io_calls[] = {"read",  "write", "pread",  "pwrite",  "recv",   "send",
                                       "open",  "fsync", "accept", "connect", "stat",   "fstat",
                                       "lstat", "ioctl", "fcntl",  "rename",  "unlink", NULL};

const char *wait_kind_name(enum wait_kind kind)
{
    return kind_names[kind < WAIT_KINDS ? kind : WAIT_UNKNOWN];
}

static enum wait_kind kind_by_names(const struct profile *profile, const struct frame_list *frames)
{
    for (size_t i = 0; i < SMALLER(frames->count, TELLING_FRAMES); i++) {
        struct str name =
            profile_str(profile, profile_function_of(profile, frames->items[i])->name);
        while (str_take_prefix(&name, "_")) {
        }
        if (i == 0 && str_starts_with_any(name, io_calls)) {
            return WAIT_IO;
        }
        for (size_t j = 0; j < COUNT_OF(callers); j++) {
            bool may_be_own = i > 0 && callers[j].kind >= WAIT_POLL;
            if (!may_be_own && str_starts_with_any(name, callers[j].starts)) {
                return callers[j].kind;
            }
        }
    }
    return WAIT_UNKNOWN;
}

/// What a stack says about a wait.
struct stack_site {
    uint32_t label;
    frame_id frame;
    enum wait_kind kind;
};

struct gatherer {
    const struct view *view;
    struct waits *waits;
    struct stack_site *sites;  // By stack; `label` is 0 until it is needed.
    struct sample *last_waits; // By thread, where waits are sampled.
    struct frame_list frames;
    struct hash_index index;
};

static void gatherer_deinit(struct gatherer *gatherer)
{
    memory_free(gatherer->sites);
    memory_free(gatherer->last_waits);
    array_deinit(&gatherer->frames);
    hash_index_deinit(&gatherer->index);
}

static struct stack_site site_of(struct gatherer *gatherer, stack_id stack)
{
    struct stack_site *site = &gatherer->sites[stack.index];
    if (site->label != 0) {
        return *site;
    }
    const struct profile *profile = gatherer->view->selection.profile;
    struct frame_list *frames = &gatherer->frames;
    frames->count = 0;
    stack_append_frames(&profile->stacks, stack, frames);
    site->kind = kind_by_names(profile, frames);
    site->label = stack.index == 0 ? NO_STACK_LABEL : SYSTEM_CODE_LABEL;
    for (size_t i = 0; i < frames->count && site->frame.index == 0; i++) {
        uint32_t label = gatherer->view->frame_labels[frames->items[i].index];
        if (label >= FIRST_OTHER_LABEL) {
            site->label = label;
            site->frame = frames->items[i];
        }
    }
    return *site;
}

/// Threads without a name stay apart.
static uint64_t thread_key(const struct profile *profile, const struct wait_row *row)
{
    string_id name = profile->threads.items[row->thread].name;
    return row->is_main      ? 0
           : name.index != 0 ? key_pair(1U + row->is_in_main, name.index)
                             : key_pair(3, row->thread);
}

static struct wait_row *find_row(struct gatherer *gatherer, const struct sample *sample)
{
    const struct selection *selection = &gatherer->view->selection;
    const struct profile *profile = selection->profile;
    struct stack_site site = site_of(gatherer, sample->stack);
    const struct frame *frame = &profile->frames.items[site.frame.index];
    struct wait_row row = {selection_is_main(selection, sample->thread),
                           profile->threads.items[sample->thread].is_main,
                           sample->thread,
                           site.label,
                           frame->file,
                           frame->line,
                           sample->wait_kind};
    // The arguments of a futex tell less than the name of the function that uses it.
    if (site.kind != WAIT_UNKNOWN && row.kind <= WAIT_CONDITION) {
        row.kind = site.kind;
    }
    uint64_t threads = thread_key(profile, &row);
    uint64_t hash = hash_mix(hash_mix(threads, key_pair(row.label, row.kind)),
                             key_pair(row.file.index, row.line));
    struct hash_probe probe = hash_index_probe(&gatherer->index, hash);
    for (uint32_t i = 0; hash_index_next(&gatherer->index, &probe, &i);) {
        struct wait_row *known = &gatherer->waits->rows.items[i];
        if (known->label == row.label && known->kind == row.kind && known->line == row.line &&
            known->file.index == row.file.index && thread_key(profile, known) == threads) {
            return known;
        }
    }
    hash_index_insert(&gatherer->index, probe, gatherer->waits->rows.count);
    ARRAY_PUSH(&gatherer->waits->rows, row);
    return &ARRAY_LAST(&gatherer->waits->rows);
}

/// Samples that follow each other with one stack count as one wait.
static bool starts_wait(struct gatherer *gatherer, const struct sample *sample)
{
    struct sample *last = &gatherer->last_waits[sample->thread];
    int64_t gap_ns = sample->time_ns - last->time_ns;
    bool continues = last->state == STATE_BLOCKED && last->stack.index == sample->stack.index &&
                     gap_ns >= 0 && gap_ns - sample->weight <= sample->weight / 2;
    *last = *sample;
    return !continues;
}

static int compare_rows(const void *left, const void *right)
{
    const struct wait_row *a = left;
    const struct wait_row *b = right;
    const int orders[] = {COMPARE(b->weight, a->weight), COMPARE(a->thread, b->thread),
                          COMPARE(a->label, b->label),   COMPARE(a->file.index, b->file.index),
                          COMPARE(a->line, b->line),     COMPARE(a->kind, b->kind)};
    size_t first = 0;
    while (first + 1 < COUNT_OF(orders) && orders[first] == 0) {
        first++;
    }
    return orders[first];
}

/// A table of raw samples has a few of waiting threads even when waiting is not recorded.
static bool may_have_waits(const struct part *part)
{
    return part->table->has_timed_waits || part->run->conditions.samples_waiting_threads ||
           part->table->rank != RANK_RAW_SAMPLES;
}

void waits_init(struct waits *waits, const struct view *view)
{
    *waits = (struct waits){.is_recorded = view->selection.has_timed_waits};
    if (view->selection.unit != UNIT_NS || !view->selection.has_waiting) {
        return;
    }
    struct selection selection = view->selection;
    const struct profile *profile = selection.profile;
    selection.keeps_state[STATE_RUNNING] = false;
    selection.keeps_state[STATE_RUNNABLE] = selection.keeps_state[STATE_BLOCKED] = true;
    CLEANUP(gatherer_deinit)
    struct gatherer gatherer = {
        view, waits, memory_allocate(profile->stacks.pieces.count, sizeof(struct stack_site)),
        memory_allocate(profile->threads.count, sizeof(struct sample))};
    for (size_t i = 0; i < selection.parts.count; i++) {
        int64_t window_ns = waits->window_ns + part_window_ns(&selection.parts.items[i]);
        waits->window_ns = SMALLER(window_ns, MAX_TIME_NS);
    }
    for (struct sample_cursor at = {0}; selection_next(&selection, &at);) {
        const struct part *part = &selection.parts.items[at.part];
        if (!may_have_waits(part)) {
            continue;
        }
        waits->is_recorded = true;
        if (at.sample->state == STATE_RUNNABLE) {
            waits->main_runnable_ns +=
                selection_is_main(&selection, at.sample->thread) ? at.sample->weight : 0;
            continue;
        }
        struct wait_row *row = find_row(&gatherer, at.sample);
        row->weight += at.sample->weight;
        row->count += part->table->has_timed_waits ? at.count : starts_wait(&gatherer, at.sample);
    }
    ARRAY_SORT(&waits->rows, compare_rows);
}

void waits_deinit(struct waits *waits)
{
    array_deinit(&waits->rows);
}
