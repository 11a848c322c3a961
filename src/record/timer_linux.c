#include "record/timer.h"

#include "base/number.h"
#include "os/clock.h"
#include "record/blocked.h"
#include "record/proc.h"
#include "record/waits.h"

static const int64_t longest_sample_ns = 3600 * NS_PER_S;
static const int64_t long_gap_ns = 8 * NS_PER_MS;

static void on_sample(struct recording *recording, const struct channel_message *message)
{
    struct channel_sample sample;
    if (message->payload.length < sizeof sample) {
        return;
    }
    memcpy(&sample, message->payload.chars, sizeof sample);
    if (sample.weight_ns <= 0 || sample.weight_ns > longest_sample_ns) {
        return;
    }
    struct traced_thread *thread = message->thread;
    struct registers registers = {ALL_REGISTERS};
    memcpy(registers.values, sample.registers, sizeof registers.values);
    struct stack_copy stack = {sample.stack_address, str_skip(message->payload, sizeof sample)};
    bool is_complete = recording_unwind(recording, thread->process, &registers, &stack);
    recording->gaps[TGIST_GAP_INCOMPLETE] += !is_complete;
    thread->last_stack = recording_unwound_stack(recording, is_complete);
    thread->timer_ns += sample.weight_ns;
    recording_sample(recording, thread, message->time_ns, sample.weight_ns, thread->last_stack, 1);
}

static bool has_other_threads(const struct recording *recording, const struct traced_thread *thread)
{
    for (size_t i = 0; i < recording->live.count; i++) {
        const struct traced_thread *other = recording->live.items[i];
        if (other != thread && other->process == thread->process && other->timer_ns > 0) {
            return true;
        }
    }
    return false;
}

/// The thread's clock shows what was used before its timer started, and after it last fired.
static void on_thread(struct recording *recording, const struct channel_message *message)
{
    struct channel_thread report;
    if (message->payload.length < sizeof report) {
        return;
    }
    memcpy(&report, message->payload.chars, sizeof report);
    struct traced_thread *thread = message->thread;
    recording_name_thread(recording, thread,
                          (struct str){report.name, strnlen(report.name, sizeof report.name)});
    // A thread that calls exec takes over the main thread's id, but keeps its own clock.
    if (message->type == CHANNEL_THREAD_START && thread->tid == thread->process->pid &&
        has_other_threads(recording, thread)) {
        thread->timer_ns = report.cpu_ns;
    }
    if (report.cpu_ns > thread->timer_ns && report.cpu_ns - thread->timer_ns < longest_sample_ns) {
        recording_unsampled(recording, thread, message->time_ns, report.cpu_ns - thread->timer_ns,
                            MARK_UNSAMPLED);
        thread->timer_ns = report.cpu_ns;
    }
    if (message->type == CHANNEL_THREAD_END) {
        waits_enter(recording, thread, TRACED_ENDED, message->time_ns);
    } else if (thread->state == TRACED_ENDED) {
        recording_live_thread(recording, thread->process->pid, thread->tid);
        thread->schedule.polled_ns = message->time_ns;
    }
}

static void handle(void *state, struct recording *recording, const struct channel_message *message)
{
    (void)state;
    struct traced_process *process = message->thread->process;
    struct cursor in = {.bytes = message->payload};
    process->may_be_stale = true;
    switch (message->type) {
    case CHANNEL_EXEC:
        recording->is_preloaded = true;
        process->space.count = 0;
        recording_name_process(recording, process, message->payload);
        break;
    case CHANNEL_FORK:
        recording_fork(recording, process->pid, (pid_t)(cursor_u64(&in) % INT32_MAX));
        break;
    case CHANNEL_MAPS:
        space_map_text(&process->space, recording->binaries, process->pid, message->payload);
        break;
    case CHANNEL_SAMPLE:
        on_sample(recording, message);
        break;
    default:
        on_thread(recording, message);
    }
}

/// A thread can rename itself at any time.
static void flush(void *state, struct recording *recording, int64_t time_ns)
{
    (void)state;
    (void)time_ns;
    for (size_t i = 0; i < recording->live.count && recording->is_preloaded; i++) {
        struct traced_thread *thread = recording->live.items[i];
        if (proc_read(thread->process->pid, thread->tid, "comm", &recording->scratch)) {
            recording_name_thread(recording, thread, str_trim(buffer_str(&recording->scratch)));
        }
    }
}

const struct channel_handler timer_handler = {CHANNEL_EXEC, CHANNEL_SAMPLE, 0, handle, flush};

static struct schedule read_schedule(struct recording *recording,
                                     const struct traced_thread *thread)
{
    struct schedule now = {clock_now_ns()};
    if (!proc_read(thread->process->pid, thread->tid, "schedstat", &recording->scratch)) {
        return now;
    }
    struct str text = buffer_str(&recording->scratch);
    bool is_whole = number_parse_decimal(str_take_word(&text), &now.cpu_ns) &&
                    number_parse_decimal(str_take_word(&text), &now.runnable_ns) &&
                    number_parse_decimal(str_take_word(&text), &now.turns);
    return is_whole ? now : (struct schedule){now.polled_ns};
}

/// When one wait ended and the next began, between two looks.
struct change {
    int64_t end_ns;
    int64_t start_ns;
};

/// What is seen stands for the time since the last look. On a crowded machine that can be long, and
/// then the counters, which lag by up to a tick, say better how much of it was spent blocked.
static struct change find_change(struct schedule before, struct schedule now, bool is_between_waits)
{
    int64_t gap_ns = now.polled_ns - before.polled_ns;
    if (gap_ns < long_gap_ns || now.turns == 0 || before.turns == 0) {
        return (struct change){before.polled_ns, before.polled_ns};
    }
    uint64_t busy_ns = now.cpu_ns - before.cpu_ns + now.runnable_ns - before.runnable_ns;
    int64_t idle_ns = gap_ns - (int64_t)SMALLER(busy_ns, (uint64_t)gap_ns);
    idle_ns /= is_between_waits ? 2 : 1;
    return (struct change){before.polled_ns + idle_ns, now.polled_ns - idle_ns};
}

static void look_at(struct recording *recording, struct traced_thread *thread)
{
    struct schedule before = thread->schedule;
    struct schedule now = thread->schedule = read_schedule(recording, thread);
    if (now.runnable_ns > before.runnable_ns) {
        int64_t start_ns = now.polled_ns - (int64_t)(now.runnable_ns - before.runnable_ns);
        start_ns = LARGER(start_ns, recording->start_ns);
        waits_add_runnable(recording, thread, start_ns, now.polled_ns - start_ns);
    }
    bool was_blocked = thread->state == TRACED_BLOCKED;
    // A thread that was woken has had no new turn either while it waits for a core.
    if (was_blocked && now.turns != 0 && now.turns == before.turns &&
        proc_thread_state(thread->process->pid, thread->tid, &recording->scratch) != 'R') {
        return;
    }
    struct wait_site site = {0};
    enum look look = blocked_look(recording, thread, &site);
    bool is_blocked = look == LOOK_BLOCKED;
    if (was_blocked && is_blocked && now.turns == 0 && site.stack == thread->site.stack) {
        return;
    }
    struct change change = find_change(before, now, was_blocked && is_blocked);
    waits_enter(recording, thread, look == LOOK_GONE ? TRACED_ENDED : TRACED_RUNNING,
                was_blocked ? change.end_ns : before.polled_ns);
    if (is_blocked) {
        waits_enter(recording, thread, TRACED_BLOCKED, change.start_ns);
        thread->site = site;
        thread->site.seen_ns = change.start_ns;
    }
}

int64_t timer_look(struct recording *recording)
{
    int64_t start_ns = clock_now_ns();
    for (size_t i = 0; i < recording->live.count; i++) {
        if (recording->live.items[i]->state != TRACED_ENDED) {
            look_at(recording, recording->live.items[i]);
        }
    }
    // An uneven pace keeps out of step with the program. Many threads slow it down.
    int64_t end_ns = clock_now_ns();
    int64_t pause_ns = NS_PER_MS + (int64_t)(hash_mix(1, (uint64_t)end_ns) % (2 * NS_PER_MS));
    return LARGER(pause_ns, SMALLER(4 * (end_ns - start_ns), 50 * NS_PER_MS));
}

void timer_finish(struct recording *recording, int64_t time_ns)
{
    recording->gaps[TGIST_GAP_NOT_PRELOADED] += !recording->is_preloaded;
    for (size_t i = 0; i < recording->live.count; i++) {
        waits_enter(recording, recording->live.items[i], TRACED_ENDED, time_ns);
    }
}
