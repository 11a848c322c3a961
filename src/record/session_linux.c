#include "record/session.h"

#include "os/clock.h"
#include "record/proc.h"
#include "record/timer.h"
#include "record/waits.h"

static const int64_t flush_interval_ns = 250 * NS_PER_MS;
/// How long a program may take to end at the time limit, before it is killed.
static const int64_t grace_ns = 2 * NS_PER_S;

static bool uses_perf(const struct session *session)
{
    return session->result->sampler == SAMPLER_PERF;
}

static bool is_attached(const struct session *session)
{
    return session->options->argv == NULL;
}

static void drain(struct session *session, int64_t until_ns)
{
    channel_refill(&session->channel, &session->recording);
    if (uses_perf(session)) {
        perf_drain(&session->perf, &session->recording, &session->channel, until_ns);
    }
    channel_drain(&session->channel, &session->recording, until_ns);
}

static void put_progress(struct session *session, int64_t time_ns)
{
    struct recording *recording = &session->recording;
    if (recording->has_new_target) {
        conditions_put(recording, &session->host, uses_perf(session) ? "perf" : "timer",
                       is_attached(session));
    }
    waits_flush(recording, time_ns);
    for (uint64_t kind = 0; kind < TGIST_GAP_KINDS; kind++) {
        if (recording->gaps[kind] > 0) {
            TGIST_PUT(recording_out(recording), TGIST_GAP, kind, (uint64_t)recording->gaps[kind]);
            recording->gaps[kind] = 0;
        }
    }
    launch_read_errors(&session->launch, &session->result->errors);
}

static bool is_running(struct session *session)
{
    if (!is_attached(session)) {
        return session->launch.pid != 0;
    }
    const struct recording *recording = &session->recording;
    for (size_t i = 0; i < recording->live.count && !session->launch.was_interrupted; i++) {
        const struct traced_thread *thread = recording->live.items[i];
        if (thread->process->pid == recording->target && thread->state != TRACED_ENDED) {
            return true;
        }
    }
    return false;
}

static void list_children(struct recording *recording, struct index_list *children)
{
    for (size_t i = 0; i < recording->live.count; i++) {
        const struct traced_thread *thread = recording->live.items[i];
        pid_t pid = thread->process->pid;
        if (thread->state != TRACED_ENDED && thread->tid == pid && pid != recording->target &&
            strchr("ZX", proc_thread_state(pid, pid, &recording->scratch)) == NULL) {
            ARRAY_PUSH(children, (uint32_t)pid);
        }
    }
}

static void end_program(struct launch *launch, const struct index_list *children)
{
    kill(launch->pid, SIGTERM);
    for (size_t i = 0; i < children->count; i++) {
        kill((pid_t)children->items[i], SIGTERM);
    }
    for (int64_t end_ns = clock_now_ns() + grace_ns; launch->pid != 0 && clock_now_ns() < end_ns;) {
        launch_sleep(launch, 50 * NS_PER_MS);
    }
}

static int64_t to_ns(struct timeval time)
{
    return time.tv_sec * NS_PER_S + time.tv_usec * NS_PER_US;
}

/// The kernel's account also has what no sampler sees, such as the work of ending a process.
static void add_unsampled_rest(struct session *session, int64_t end_ns)
{
    struct recording *recording = &session->recording;
    const struct rusage *usage = &session->launch.usage;
    int64_t whole_ns = to_ns(usage->ru_utime) + to_ns(usage->ru_stime);
    int64_t rest_ns = whole_ns - recording->cpu_ns;
    if (rest_ns > whole_ns / 100 && rest_ns > recording->period_ns) {
        recording_unsampled(recording, recording_thread(recording, recording->target, 0), end_ns,
                            rest_ns, MARK_UNSAMPLED);
    }
}

static void finish(struct session *session, int64_t end_ns)
{
    struct recording *recording = &session->recording;
    struct record_result *result = session->result;
    CLEANUP(array_deinit) struct index_list children = {0};
    list_children(recording, &children);
    if (uses_perf(session)) {
        perf_finish(&session->perf, recording, end_ns);
    } else {
        timer_finish(recording, end_ns);
    }
    channel_finish(&session->channel, recording, end_ns);
    if (!result->hit_time_limit && !is_attached(session)) {
        recording->gaps[TGIST_GAP_OUTLIVED] += (int64_t)children.count;
        add_unsampled_rest(session, end_ns);
        result->status = session->launch.status;
    }
    put_progress(session, end_ns);
    result->wall_ns = end_ns - recording->start_ns;
    const struct rusage *usage = &session->launch.usage;
    TGIST_PUT(recording_out(recording), TGIST_END, (uint64_t)result->wall_ns,
              (uint64_t)result->status, (uint64_t)to_ns(usage->ru_utime),
              (uint64_t)to_ns(usage->ru_stime), (uint64_t)usage->ru_maxrss * 1024);
    journal_flush(&recording->journal);
    if (session->launch.pid != 0) {
        end_program(&session->launch, &children);
    }
    result->usage = *usage;
    result->was_interrupted = session->launch.was_interrupted;
}

void session_follow(struct session *session)
{
    struct recording *recording = &session->recording;
    int64_t limit_ns = session->options->time_limit_ns;
    int64_t deadline_ns = limit_ns > 0 ? recording->start_ns + limit_ns : INT64_MAX;
    for (int64_t flush_ns = 0;;) {
        int64_t now_ns = clock_now_ns();
        drain(session, now_ns);
        if (!is_running(session) || now_ns >= deadline_ns) {
            session->result->hit_time_limit = is_running(session);
            finish(session, now_ns);
            return;
        }
        int64_t pause_ns =
            uses_perf(session) ? perf_look(&session->perf, recording) : timer_look(recording);
        if (now_ns >= flush_ns) {
            channel_flush(&session->channel, recording, now_ns);
            put_progress(session, now_ns);
            journal_flush(&recording->journal);
            flush_ns = now_ns + flush_interval_ns;
        }
        // After a long drain, there is more to take at once.
        int64_t wake_ns = SMALLER(now_ns + pause_ns, deadline_ns);
        int64_t left_ns = wake_ns - clock_now_ns();
        launch_sleep(&session->launch, LARGER(left_ns, 0));
    }
}
