#include "report/measure.h"

#include <inttypes.h>

#include "codec/text_file.h"
#include "command/options.h"
#include "command/trial.h"
#include "compare/baseline.h"
#include "os/file.h"
#include "os/host.h"

enum { DEFAULT_RUNS = 10, DEFAULT_LIMIT_PERCENT = 10 };

static const struct option runs_option = {"--runs", OPTION_INTEGER, "N",
                                          "Runs to measure, after one warm-up (10).", .least = 1};
static const struct option baseline_option = {"--baseline", OPTION_PATH, "FILE",
                                              "The baseline to compare with, or to save."};
static const struct option set_option = {"--set-baseline", OPTION_FLAG, NULL,
                                         "Save these runs as that baseline.", .has_effects = true};
static const struct option regression_option = {"--max-regression", OPTION_PERCENT, "PERCENT",
                                                "Fail if a median grows by more (10)."};
static const struct option deviation_option = {"--max-stddev", OPTION_PERCENT, "PERCENT",
                                               "Be inconclusive if the runs vary by more (10)."};

static const struct option_group measure_options = {
    "Measuring", (const struct option *const[]){&runs_option, &baseline_option, &set_option,
                                                &regression_option, &deviation_option, NULL}};

static double nanoseconds(struct timeval time)
{
    return 1e9 * (double)time.tv_sec + 1e3 * (double)time.tv_usec;
}

static bool take_runs(struct request *request, struct host *host, struct timings *timings,
                      struct error *err)
{
    ARRAY_PUSH(&request->operands, NULL);
    const char *const *argv = request->operands.items;
    request->operands.count--;
    uint64_t runs = (uint64_t)request_number(request, &runs_option, DEFAULT_RUNS);
    for (uint64_t run = 0; run <= runs; run++) {
        progress_update(host->progress, argv[0], run, runs + 1);
        int64_t wall_ns = 0;
        struct rusage usage;
        if (!trial_run(argv, &wall_ns, &usage, err)) {
            return false;
        }
        if (run > 0) {
            ARRAY_PUSH(&timings->values[TIMING_WALL], (double)wall_ns);
            ARRAY_PUSH(&timings->values[TIMING_CPU],
                       nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime));
            ARRAY_PUSH(&timings->values[TIMING_PEAK], (double)host_resident_bytes(usage.ru_maxrss));
        }
    }
    return true;
}

static void note_conditions(struct timings *timings, const char *program)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    host_append_cpu(&text);
    timings->conditions[CONDITION_CPU] =
        text.length == 0 ? NULL : arena_copy(&timings->arena, buffer_str(&text));
    text.length = 0;
    host_append_system(&text);
    timings->conditions[CONDITION_SYSTEM] = arena_copy(&timings->arena, buffer_str(&text));
    timings->conditions[CONDITION_CORES] =
        arena_printf(&timings->arena, "%" PRId64, host_core_count(0));
    timings->conditions[CONDITION_PROGRAM] = str_base_name(str_from(program)).chars;
}

/// Before a baseline is replaced, it is only checked to be one: it may be the damage that is
/// mended.
static bool read_baseline(const char *path, bool will_replace, struct timings *baseline,
                          struct error *err)
{
    if (file_kind_of(path) == FILE_MISSING) {
        return will_replace ||
               error_set(err, ERROR_INPUT,
                         "%s: there is no such baseline; save one with --set-baseline", path);
    }
    CLEANUP(buffer_deinit) struct buffer text = {0};
    if (!text_file_read(path, BASELINE_MAX_BYTES, &text, err)) {
        return error_wrap(err, "%s", path);
    }
    if (will_replace) {
        return text.length == 0 || str_contains(buffer_str(&text), BASELINE_MAGIC) ||
               error_set(err, ERROR_INPUT,
                         "%s is not a baseline, so it is not replaced; choose another name", path);
    }
    return baseline_parse(buffer_str(&text), baseline, err) || error_wrap(err, "%s", path);
}

static bool save_baseline(const char *path, const struct timings *timings, struct error *err)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    CLEANUP(file_writer_deinit) struct file_writer writer = {0};
    baseline_write(timings, &text);
    if (!file_writer_init(&writer, path, err)) {
        return false;
    }
    file_writer_write(&writer, buffer_str(&text));
    return file_writer_commit(&writer, err);
}

static double ratio(const struct request *request, const struct option *option)
{
    return (double)request_number(request, option, DEFAULT_LIMIT_PERCENT * ONE_PERCENT) /
           (100 * ONE_PERCENT);
}

static void warn_of_noise(struct measurement *measurement, struct timing_limits limits)
{
    for (enum timing timing = 0; timing < TIMING_COUNT; timing++) {
        if (timings_vary(&measurement->timings, timing, limits)) {
            warning_add(&measurement->warnings, SEVERITY_WARNING, "noisy",
                        "%s varies by more than %g%% between runs; quiet the machine, or give the "
                        "program more work",
                        timing_kinds[timing].name, 100 * limits.deviation);
        }
    }
}

static bool run(struct request *request, struct host *host, struct error *err)
{
    const char *path = request_text(request, &baseline_option);
    bool saves = request_find(request, &set_option) != NULL;
    if (path == NULL && (saves || request_find(request, &regression_option) != NULL)) {
        return error_set(err, ERROR_USAGE, "%s needs --baseline FILE",
                         (saves ? &set_option : &regression_option)->name);
    }
    CLEANUP(timings_deinit) struct timings baseline = {0};
    CLEANUP(measurement_deinit) struct measurement measurement = {.saved_to = saves ? path : NULL};
    if ((path != NULL && !read_baseline(path, saves, &baseline, err)) ||
        !take_runs(request, host, &measurement.timings, err)) {
        return false;
    }
    note_conditions(&measurement.timings, request->operands.items[0]);
    struct timing_limits limits = {ratio(request, &regression_option),
                                   ratio(request, &deviation_option)};
    if (path != NULL && !saves) {
        timings_judge(&measurement.timings, &baseline, limits, &measurement.judgements,
                      &measurement.warnings);
    } else if (!saves && request_find(request, &deviation_option) != NULL) {
        timings_judge_spread(&measurement.timings, limits, &measurement.judgements);
    } else {
        warn_of_noise(&measurement, limits);
    }
    host->status = gate_status(gate_worst(&measurement.judgements));
    struct report_options options = options_report(request, host);
    return (!saves || save_baseline(path, &measurement.timings, err)) &&
           measure_write(&measurement, &options, host->out, err);
}

const struct command measure_command = {
    .name = "measure",
    .operands = "-- CMD [ARG...]",
    .least_operands = 1,
    .purpose = "How long does it take, against a saved baseline?",
    .details = "Runs the command once to warm up and then several times, and gives its wall time, "
               "CPU time and "
               "peak memory. Against a baseline the status is 0 for pass, 1 for fail and 5 for "
               "inconclusive. "
               "The command's output is dropped.",
    .examples =
        (const char *const[]){
            "tracegist measure -- ./app input.json",
            "tracegist measure --baseline app.baseline --set-baseline -- ./app",
            "tracegist measure --baseline app.baseline --max-regression 5 -- ./app", NULL},
    .groups = (const struct option_group *const[]){&measure_options, &output_options, NULL},
    .run = run,
};
