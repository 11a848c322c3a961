#include "record/perf.h"

#include <linux/perf_event.h>
#include <sys/sysmacros.h>

#include "os/clock.h"
#include "record/blocked.h"
#include "record/waits.h"

enum {
    /// Each core's clock keeps a part of a period, so this many can be missing without a cause.
    SLACK_PERIODS = 3,
    PERIODS_IN_PIECE = 10,
    MOST_LOOKS = 32,
};

#if defined(__x86_64__)
/// The DWARF number of each register, in the order in which the kernel stores them.
static const uint8_t register_order[] = {0, 3, 2, 1, 4, 5, 6, 7, 16, 8, 9, 10, 11, 12, 13, 14, 15};
#define REGISTER_AT(index) register_order[index]
#else
#define REGISTER_AT(index) (index)
#endif

/// Context switches give the time on the CPU exactly. Where the kernel may not be sampled, the
/// part of it that no sample stands for was spent there.
static void settle(const struct perf_sampler *perf, struct recording *recording,
                   struct traced_thread *thread, int64_t time_ns, int64_t slack_periods)
{
    int64_t period_ns = recording->period_ns;
    int64_t periods = thread->unsampled_ns / period_ns - slack_periods;
    if (perf->rings.samples_kernel || periods <= 0) {
        return;
    }
    bool is_lost = perf->lost_ns > time_ns - thread->unsampled_ns;
    for (int64_t piece = 0; periods > 0; periods -= piece) {
        piece = SMALLER(periods, PERIODS_IN_PIECE);
        recording_unsampled(recording, thread, time_ns - periods * period_ns, piece * period_ns,
                            is_lost ? MARK_UNSAMPLED : MARK_KERNEL_UNSAMPLED);
        thread->unsampled_ns -= piece * period_ns;
    }
}

static void enter(const struct perf_sampler *perf, struct recording *recording,
                  struct traced_thread *thread, enum traced_state state, int64_t time_ns)
{
    if (thread->state == TRACED_RUNNING && time_ns > thread->since_ns) {
        thread->unsampled_ns += time_ns - thread->since_ns;
        settle(perf, recording, thread, time_ns, SLACK_PERIODS + (state == TRACED_RUNNING));
    }
    if (state == TRACED_ENDED) {
        settle(perf, recording, thread, time_ns, 0);
        // More than the slack is time that a hypervisor took.
        recording_unsampled(recording, thread, time_ns,
                            SMALLER(thread->unsampled_ns, SLACK_PERIODS * recording->period_ns),
                            MARK_UNSAMPLED);
        thread->unsampled_ns = 0;
    }
    waits_enter(recording, thread, state, time_ns);
}

static uint32_t read_stack(struct recording *recording, struct traced_thread *thread,
                           struct cursor *in)
{
    uint64_t abi = cursor_u64(in);
    if (abi == PERF_SAMPLE_REGS_ABI_NONE) {
        return 0;
    }
    struct registers registers = {0};
    for (unsigned i = 0; i < REGISTER_COUNT; i++) {
        registers_set(&registers, REGISTER_AT(i), cursor_u64(in));
    }
    struct stack_copy stack = {registers.values[REGISTER_STACK], cursor_bytes(in, cursor_u64(in))};
    stack.bytes = str_head(stack.bytes, abi == PERF_SAMPLE_REGS_ABI_64 ? cursor_u64(in) : 0);
    bool is_complete = recording_unwind(recording, thread->process, &registers, &stack);
    recording->gaps[TGIST_GAP_INCOMPLETE] += !is_complete;
    return recording_unwound_stack(recording, is_complete);
}

static void on_sample(struct perf_sampler *perf, struct recording *recording,
                      struct perf_record *record)
{
    struct traced_thread *thread = recording_live_thread(recording, record->pid, record->tid);
    bool is_kernel = (record->flags & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
    // During exec the registers still belong to the program that is gone.
    thread->is_in_exec &= is_kernel;
    cursor_bytes(&record->fields, 16);
    uint32_t stack = thread->is_in_exec ? 0 : read_stack(recording, thread, &record->fields);
    thread->last_stack = stack;
    recording_sample(recording, thread, record->time_ns, recording->period_ns,
                     is_kernel ? recording_mark(recording, stack, MARK_KERNEL) : stack, 1);
    thread->unsampled_ns -= thread->state == TRACED_RUNNING ? recording->period_ns : 0;
    enter(perf, recording, thread, TRACED_RUNNING, record->time_ns);
}

static void on_switch(struct perf_sampler *perf, struct recording *recording,
                      const struct perf_record *record)
{
    enum traced_state state = TRACED_RUNNING;
    if ((record->flags & PERF_RECORD_MISC_SWITCH_OUT) != 0) {
        bool is_preempted = (record->flags & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0;
        state = is_preempted ? TRACED_RUNNABLE : TRACED_BLOCKED;
        perf->blocked_ns = is_preempted ? perf->blocked_ns : record->time_ns;
    }
    enter(perf, recording, recording_live_thread(recording, record->pid, record->tid), state,
          record->time_ns);
}

static void on_mapping(struct recording *recording, struct perf_record *record)
{
    struct cursor *in = &record->fields;
    struct code_mapping mapping = {0};
    cursor_bytes(in, 8);
    mapping.start = cursor_u64(in);
    mapping.end = mapping.start + cursor_u64(in);
    mapping.file_offset = cursor_u64(in);
    uint32_t major = cursor_u32(in);
    mapping.device = makedev(major, cursor_u32(in));
    mapping.inode = cursor_u64(in);
    cursor_bytes(in, 16);
    mapping.path = cursor_string(in);
    struct traced_process *process = recording_process(recording, record->pid);
    if (process->awaits_path && mapping.inode != 0) {
        recording_name_process(recording, process, mapping.path);
    }
    // The vDSO is the last thing that exec maps.
    recording_thread(recording, record->pid, record->tid)->is_in_exec &=
        !str_is(mapping.path, "[vdso]");
    space_map(&process->space, recording->binaries, record->pid, mapping);
}

static void on_exec(struct perf_sampler *perf, struct recording *recording,
                    struct traced_thread *thread, int64_t time_ns)
{
    for (size_t i = 0; i < recording->live.count; i++) {
        struct traced_thread *other = recording->live.items[i];
        if (other->process == thread->process && other != thread) {
            enter(perf, recording, other, TRACED_ENDED, time_ns);
        }
    }
    thread->process->space.count = 0;
    thread->process->awaits_path = thread->is_in_exec = true;
    thread->last_stack = 0;
    enter(perf, recording, thread, TRACED_RUNNING, time_ns);
}

static void on_name(struct perf_sampler *perf, struct recording *recording,
                    struct perf_record *record)
{
    pid_t pid = (pid_t)cursor_u32(&record->fields);
    pid_t tid = (pid_t)cursor_u32(&record->fields);
    struct traced_thread *thread = recording_live_thread(recording, pid, tid);
    recording_name_thread(recording, thread, cursor_string(&record->fields));
    if ((record->flags & PERF_RECORD_MISC_COMM_EXEC) != 0) {
        on_exec(perf, recording, thread, record->time_ns);
    }
}

static void on_fork_or_exit(struct perf_sampler *perf, struct recording *recording,
                            struct perf_record *record)
{
    pid_t pid = (pid_t)cursor_u32(&record->fields);
    pid_t parent_pid = (pid_t)cursor_u32(&record->fields);
    pid_t tid = (pid_t)cursor_u32(&record->fields);
    pid_t parent_tid = (pid_t)cursor_u32(&record->fields);
    struct traced_thread *thread = recording_live_thread(recording, pid, tid);
    if (record->type == PERF_RECORD_EXIT) {
        enter(perf, recording, thread, TRACED_ENDED, record->time_ns);
        return;
    }
    recording_fork(recording, pid, parent_pid);
    const struct traced_thread *parent = recording_thread(recording, parent_pid, parent_tid);
    recording_name_thread(recording, thread, str_from(parent->name));
    enter(perf, recording, thread, TRACED_RUNNABLE, record->time_ns);
}

/// Switches and mappings may be among what was lost, so nothing that we knew still holds.
static void on_loss(struct perf_sampler *perf, struct recording *recording,
                    struct perf_record *record)
{
    cursor_u64(&record->fields);
    int64_t count = (int64_t)cursor_u64(&record->fields);
    perf->lost += count;
    perf->lost_ns = record->time_ns;
    recording->gaps[TGIST_GAP_LOST] += count;
    for (size_t i = 0; i < recording->live.count; i++) {
        struct traced_thread *thread = recording->live.items[i];
        thread->process->may_be_stale = true;
        if (thread->state == TRACED_RUNNING || thread->state == TRACED_RUNNABLE) {
            thread->state = TRACED_UNKNOWN;
        }
    }
}

void perf_drain(struct perf_sampler *perf, struct recording *recording, struct channel *channel,
                int64_t until_ns)
{
    perf_rings_refill(&perf->rings);
    for (struct perf_record record; perf_rings_next(&perf->rings, until_ns, &record);) {
        channel_drain(channel, recording, record.time_ns);
        if (record.type == PERF_RECORD_LOST) {
            on_loss(perf, recording, &record);
        } else if (record.pid <= 0 || record.tid <= 0) {
            continue; // A thread that has been reaped.
        } else if (record.type == PERF_RECORD_SAMPLE) {
            on_sample(perf, recording, &record);
        } else if (record.type == PERF_RECORD_SWITCH) {
            on_switch(perf, recording, &record);
        } else if (record.type == PERF_RECORD_MMAP2) {
            on_mapping(recording, &record);
        } else if (record.type == PERF_RECORD_COMM) {
            on_name(perf, recording, &record);
        } else if (record.type == PERF_RECORD_FORK || record.type == PERF_RECORD_EXIT) {
            on_fork_or_exit(perf, recording, &record);
        }
    }
}

int64_t perf_look(struct perf_sampler *perf, struct recording *recording)
{
    int64_t now_ns = clock_now_ns();
    for (size_t i = 0, looks = 0; i < recording->live.count && looks < MOST_LOOKS; i++) {
        perf->next_look = (perf->next_look + 1) % recording->live.count;
        struct traced_thread *thread = recording->live.items[perf->next_look];
        bool is_unknown = thread->state == TRACED_UNKNOWN;
        if (!is_unknown && (thread->state != TRACED_BLOCKED || thread->site.seen_ns != 0)) {
            continue;
        }
        looks++;
        struct wait_site site = {0};
        enum look look = blocked_look(recording, thread, &site);
        if (is_unknown && look != LOOK_RUNNING) {
            waits_enter(recording, thread, look == LOOK_GONE ? TRACED_ENDED : TRACED_BLOCKED,
                        now_ns);
        }
        thread->site = site;
    }
    // A ring must not fill between two drains, also at a high rate.
    bool is_blocking = now_ns - perf->blocked_ns < 100 * NS_PER_MS;
    return SMALLER(is_blocking ? NS_PER_MS : 4 * NS_PER_MS, 4 * recording->period_ns);
}

void perf_finish(struct perf_sampler *perf, struct recording *recording, int64_t time_ns)
{
    int64_t untold = perf_rings_lost(&perf->rings) - perf->lost;
    if (untold > 0) {
        recording->gaps[TGIST_GAP_LOST] += untold;
        perf->lost_ns = time_ns;
    }
    for (size_t i = 0; i < recording->live.count; i++) {
        enter(perf, recording, recording->live.items[i], TRACED_ENDED, time_ns);
    }
}
