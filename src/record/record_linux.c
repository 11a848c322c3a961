#include "record/record.h"

#include <inttypes.h>

#include "base/memory.h"
#include "os/clock.h"
#include "record/allocs_layout.h"
#include "record/proc.h"
#include "record/session.h"
#include "record/timer.h"

struct recorder {
    struct tgist_writer writer;
    struct binary_set binaries;
    struct locator locator;
};

struct recorder *recorder_create(const char *path, struct error *err)
{
    struct recorder *recorder = memory_allocate(1, sizeof *recorder);
    if (!tgist_writer_init(&recorder->writer, path, err)) {
        recorder_release(&recorder);
    }
    return recorder;
}

bool recorder_finish(struct recorder *recorder, struct error *err)
{
    return tgist_writer_finish(&recorder->writer, err);
}

void recorder_release(struct recorder **recorder)
{
    if (*recorder != NULL) {
        locator_deinit(&(*recorder)->locator);
        binary_set_deinit(&(*recorder)->binaries);
        tgist_writer_deinit(&(*recorder)->writer);
        memory_free(*recorder);
        *recorder = NULL;
    }
}

bool record_probe(enum sampler sampler, struct error *err)
{
    if (sampler == SAMPLER_PERF) {
        return perf_probe(false, err);
    }
    CLEANUP(buffer_deinit) struct buffer path = {0};
    CLEANUP(channel_deinit) struct channel channel = {0};
    return launch_find_library(TIMER_LIBRARY, &path, err) && channel_init(&channel, 0, err);
}

bool record_probe_kernel(void)
{
    struct error ignored;
    return perf_probe(true, &ignored);
}

static void session_deinit(struct session *session)
{
    perf_rings_deinit(&session->perf.rings);
    channel_deinit(&session->channel);
    recording_deinit(&session->recording);
    launch_deinit(&session->launch);
}

static bool choose_sampler(const struct record_options *options, enum sampler *sampler,
                           struct error *err)
{
    bool has_perf = options->sampler != SAMPLER_TIMER && perf_probe(false, err);
    *sampler = has_perf ? SAMPLER_PERF : SAMPLER_TIMER;
    if (has_perf || options->sampler == SAMPLER_PERF) {
        return has_perf;
    }
    if (options->argv == NULL && options->sampler == SAMPLER_TIMER) {
        return error_set(err, ERROR_USAGE,
                         "the timer sampler must be loaded as a program starts, so it cannot take "
                         "--pid; give the command after --");
    }
    return options->argv != NULL ||
           error_wrap(err, "only the perf sampler can take --pid, and the timer sampler needs the "
                           "command after --");
}

static bool find_preloads(struct session *session, struct text_list *paths, struct error *err)
{
    const char *names[2];
    size_t count = 0;
    if (session->options->traces_allocs) {
        names[count++] = ALLOCS_LIBRARY;
    }
    if (session->result->sampler == SAMPLER_TIMER) {
        names[count++] = TIMER_LIBRARY;
    }
    struct arena *arena = &session->launch.arena;
    const char **found = arena_allocate(arena, count + 1, sizeof(char *));
    CLEANUP(buffer_deinit) struct buffer path = {0};
    for (size_t i = 0; i < count; i++) {
        if (!launch_find_library(names[i], &path, err)) {
            return false;
        }
        found[i] = arena_copy(arena, buffer_str(&path));
    }
    *paths = (struct text_list){found, count};
    return true;
}

static bool start_program(struct session *session, struct index_list *threads, struct error *err)
{
    struct recording *recording = &session->recording;
    bool uses_perf = session->result->sampler == SAMPLER_PERF;
    struct text_list preloads = {0};
    // The perf sampler itself can do without the channel.
    if (!find_preloads(session, &preloads, err) ||
        (!channel_init(&session->channel, uses_perf ? 0 : recording->period_ns, err) &&
         preloads.count > 0) ||
        !launch_prepare(&session->launch, session->options, session->channel.variable, preloads,
                        err)) {
        return false;
    }
    if (session->options->traces_allocs) {
        recording->wants_allocs = true;
        recording->allocs_interval_bytes = (uint64_t)session->options->allocs_interval_bytes;
        session->channel.memory->traces_allocs = true;
        session->channel.memory->allocs_interval_bytes = recording->allocs_interval_bytes;
    }
    recording->target = session->launch.pid;
    session->host = host_facts_read(recording->target);
    ARRAY_PUSH(threads, (uint32_t)recording->target);
    struct perf_target target = {threads, recording->period_ns, true};
    if (uses_perf && !perf_rings_init(&session->perf.rings, target, err)) {
        return false;
    }
    recording->start_ns = clock_now_ns();
    return launch_release(&session->launch, session->options->argv[0], err);
}

static bool attach(struct session *session, struct index_list *threads, struct error *err)
{
    struct recording *recording = &session->recording;
    recording->target = (pid_t)session->options->pid;
    // /proc answers to the id of any thread, but only that of a process has a Tgid line to match.
    const char *line = arena_printf(&recording->arena, "\nTgid:\t%d\n", recording->target);
    if (!proc_read(recording->target, recording->target, "status", &recording->scratch) ||
        !str_contains(buffer_str(&recording->scratch), line) ||
        !proc_list_threads(recording->target, threads) || threads->count == 0) {
        return error_set(err, ERROR_INPUT, "there is no process %" PRId64 "; check the id with ps",
                         session->options->pid);
    }
    // It takes a descriptor for each thread and core.
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    }
    session->host = host_facts_read(recording->target);
    struct perf_target target = {threads, recording->period_ns, false};
    bool is_open = perf_rings_init(&session->perf.rings, target, err);
    recording->start_ns = clock_now_ns();
    return is_open;
}

/// The perf sampler hears all that there is to know of a program that it starts.
static void meet_threads(struct recording *recording, const struct index_list *threads)
{
    struct traced_process *process = recording_process(recording, recording->target);
    recording_read_process(recording, process);
    for (size_t i = 0; i < threads->count; i++) {
        struct traced_thread *thread =
            recording_live_thread(recording, process->pid, (pid_t)threads->items[i]);
        thread->schedule.polled_ns = recording->start_ns;
        if (proc_read(process->pid, thread->tid, "comm", &recording->scratch)) {
            recording_name_thread(recording, thread, str_trim(buffer_str(&recording->scratch)));
        }
    }
}

bool recorder_run(struct recorder *recorder, const struct record_options *options,
                  struct record_result *result, struct error *err)
{
    *result = (struct record_result){.errors = result->errors};
    CLEANUP(session_deinit) struct session session = {options, result};
    CLEANUP(array_deinit) struct index_list threads = {0};
    struct recording *recording = &session.recording;
    recording->binaries = &recorder->binaries;
    recording->period_ns = NS_PER_S / (options->rate_hz > 0 ? options->rate_hz : DEFAULT_RATE_HZ);
    recording->has_new_target = true;
    launch_init(&session.launch);
    if ((recorder->locator.finder == NULL &&
         !locator_init(&recorder->locator, options->symbol_paths, err)) ||
        !choose_sampler(options, &result->sampler, err) ||
        !(options->argv == NULL ? attach : start_program)(&session, &threads, err)) {
        return false;
    }
    journal_start(&recording->journal, &recorder->writer, &recorder->locator);
    if (options->argv == NULL || result->sampler == SAMPLER_TIMER) {
        meet_threads(recording, &threads);
    }
    session_follow(&session);
    result->lacks_allocs = recording->wants_allocs && !recording->has_allocs;
    return true;
}
