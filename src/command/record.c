#include "record/record.h"

#include <inttypes.h>

#include "command/load.h"
#include "command/options.h"
#include "command/record_trace.h"
#include "format/tgist/allocs_layout.h"
#include "os/file.h"

extern const struct command summary_command;

enum { MOST_RUNS = 1000, USUAL_INTERVAL_BYTES = 64000 };

static const struct option file_option = {
    "--output", OPTION_PATH,        "FILE", "The recording; by default a new PROGRAM.tgist.",
    "-o",       .has_effects = true};
static const struct option pid_option = {
    "--pid",    OPTION_INTEGER,     "PID", "Record this running process, until it ends or Ctrl-C.",
    .least = 1, .has_effects = true};
static const struct option runs_option = {"--runs", OPTION_INTEGER, "N",
                                          "Run the command this often (1).", .least = 1};
static const struct option time_limit_option = {
    "--time-limit", OPTION_TIME, "T",
    "Stop a run after this long, and end a command that we started."};
static const struct option sampler_option = {
    "--sampler", OPTION_CHOICE, "SAMPLER", "perf, timer, or auto for perf where it is allowed.",
    .choices = (const char *const[]){
        [SAMPLER_AUTO] = "auto", [SAMPLER_PERF] = "perf", [SAMPLER_TIMER] = "timer", NULL}};
static const struct option rate_option = {
    "--rate", OPTION_INTEGER, "HZ", "Samples for each second of CPU time (1000).", .least = 1};
static const struct option allocs_option = {
    "--allocs", OPTION_FLAG, NULL, "Also trace every heap allocation and anonymous mmap (Linux)."};
static const struct option sampled_option = {
    "--allocs-sampled", OPTION_FLAG, NULL,
    "Trace a sample of them, which costs little and gives estimates."};
static const struct option interval_option = {
    "--allocs-interval", OPTION_INTEGER, "BYTES",
    "Sample them, once in so many bytes on average (64000).", .least = 1};
static const struct option quiet_option = {
    "--quiet", OPTION_FLAG, NULL, "Print no summary, so the output is the program's alone."};

static bool check_target(const struct request *request, struct error *err)
{
    bool has_pid = request_find(request, &pid_option) != NULL;
    if (has_pid == (request->operands.count > 0)) {
        return error_set(
            err, ERROR_USAGE,
            "record takes either a command or --pid, as in: tracegist record -- ./app");
    }
    int64_t runs = request_number(request, &runs_option, 1);
    if (runs > (has_pid ? 1 : MOST_RUNS)) {
        return error_set(err, ERROR_USAGE, "--runs needs a command, and takes at most %d",
                         MOST_RUNS);
    }
    if (request_number(request, &rate_option, 1) > MAX_RATE_HZ) {
        return error_set(err, ERROR_USAGE, "--rate takes at most %d", MAX_RATE_HZ);
    }
    return request_number(request, &time_limit_option, 1) > 0 ||
           error_set(err, ERROR_USAGE, "--time-limit takes a time above 0, such as 5s");
}

static bool check_allocs(const struct record_options *options, bool is_trace, struct error *err)
{
    if (options->traces_allocs && is_trace) {
        return error_set(err, ERROR_USAGE,
                         "--allocs is for recordings on Linux. With Instruments, use `tracegist "
                         "record --template Allocations -- CMD`, or the template Leaks, and then "
                         "`tracegist allocs` on the bundle");
    }
    if (options->traces_allocs && options->argv == NULL) {
        return error_set(err, ERROR_USAGE,
                         "the allocation tracer must be loaded as a program starts, so --allocs "
                         "cannot take --pid; give the command after --");
    }
    return options->allocs_interval_bytes <= ALLOCS_MAX_INTERVAL_BYTES ||
           error_set(err, ERROR_USAGE, "--allocs-interval takes at most %" PRId64,
                     ALLOCS_MAX_INTERVAL_BYTES);
}

static bool check_path(const struct request *request, const char *path, struct error *err)
{
    enum file_kind kind = file_kind_of(path);
    if (strcmp(path, "-") == 0 || kind == FILE_FOLDER) {
        return error_set(err, ERROR_USAGE, "-o %s is no file; name one, such as app.tgist", path);
    }
    for (size_t i = 0; i < request->operands.count && kind == FILE_REGULAR; i++) {
        if (file_is_same(path, request->operands.items[i])) {
            return error_set(err, ERROR_USAGE,
                             "-o %s would replace a file that the command names; choose another",
                             path);
        }
    }
    return true;
}

/// A name that nobody chose never replaces a file.
static const char *choose_path(struct request *request, const char *extension)
{
    const char *path = request_text(request, &file_option);
    if (path != NULL) {
        return path;
    }
    const char *stem = request->operands.count > 0
                           ? str_base_name(str_from(request->operands.items[0])).chars
                           : arena_printf(&request->arena, "pid-%" PRId64,
                                          request_number(request, &pid_option, 0));
    path = arena_printf(&request->arena, "%s.%s", stem, extension);
    for (int number = 2; file_kind_of(path) != FILE_MISSING; number++) {
        path = arena_printf(&request->arena, "%s-%d.%s", stem, number, extension);
    }
    return path;
}

static struct record_options read_options(struct request *request)
{
    size_t count = request->operands.count;
    const char **argv = arena_allocate(&request->arena, count + 1, sizeof(char *));
    for (size_t i = 0; i < count; i++) {
        argv[i] = request->operands.items[i];
    }
    int64_t interval_bytes =
        request_number(request, &interval_option,
                       request_find(request, &sampled_option) != NULL ? USUAL_INTERVAL_BYTES : 0);
    return (struct record_options){
        .argv = count == 0 ? NULL : argv,
        .pid = request_number(request, &pid_option, 0),
        .sampler = (enum sampler)request_number(request, &sampler_option, SAMPLER_AUTO),
        .rate_hz = request_number(request, &rate_option, 0),
        .time_limit_ns = request_number(request, &time_limit_option, 0),
        .traces_allocs = request_find(request, &allocs_option) != NULL || interval_bytes > 0,
        .allocs_interval_bytes = interval_bytes,
        .symbol_paths = request_texts(request, &symbols_option),
    };
}

static void tell(struct host *host, const char *code, const char *message)
{
    host->warn(host->context, &(struct warning){SEVERITY_WARNING, code, message});
}

/// Records with our own samplers. The runs stop at the first that fails.
static bool record_samples(struct request *request, const char *path, struct host *host,
                           struct error *err)
{
    struct record_options options = read_options(request);
    CLEANUP(record_result_deinit) struct record_result result = {0};
    CLEANUP(recorder_release) struct recorder *recorder = recorder_create(path, err);
    int64_t runs = request_number(request, &runs_option, 1);
    int64_t done = 0;
    for (; done < runs && result.status == 0 && !result.was_interrupted; done++) {
        if (recorder == NULL || !recorder_run(recorder, &options, &result, err)) {
            return false;
        }
    }
    host->status = result.status;
    if (result.lacks_allocs) {
        tell(host, "allocs_not_traced",
             "no allocation was traced: a static or setuid program does not load the tracer");
    }
    if (done < runs) {
        tell(host, "runs_stopped",
             arena_printf(&request->arena, "stopped after run %" PRId64 " of %" PRId64 ", which %s",
                          done, runs, result.was_interrupted ? "was interrupted" : "failed"));
    }
    if (!recorder_finish(recorder, err)) {
        tell(host, "write_failed",
             arena_printf(&request->arena, "%s; it holds what was recorded until then",
                          err->message));
        host->status = host->status == 0 ? ERROR_SYSTEM : host->status;
    }
    return true;
}

/// The exit status stays the program's, also when there is nothing to report.
static void summarise(const struct request *request, const char *path, struct host *host)
{
    CLEANUP(request_deinit) struct request summary = {.command = &summary_command};
    ARRAY_PUSH(&summary.operands, path);
    for (size_t i = 0; i < request->settings.count; i++) {
        if (request->settings.items[i].option != &symbols_option) {
            ARRAY_PUSH(&summary.settings, request->settings.items[i]);
        }
    }
    struct error err;
    if (!summary_command.run(&summary, host, &err)) {
        tell(host, "no_summary", err.message);
    }
}

static bool run(struct request *request, struct host *host, struct error *err)
{
    if (!check_target(request, err)) {
        return false;
    }
    // The one place where a recorder is chosen. It writes `path`, and sets the exit status.
    bool is_trace = trace_is_wanted(request, request_text(request, &file_option));
    const char *path = choose_path(request, is_trace ? "trace" : "tgist");
    struct record_options options = read_options(request);
    int64_t runs = request_number(request, &runs_option, 1);
    if (!check_allocs(&options, is_trace, err)) {
        return false;
    }
    if (is_trace ? !trace_record(request, &options, runs, path, host, err)
                 : !check_path(request, path, err) || !record_samples(request, path, host, err)) {
        return false;
    }
    if (request_find(request, &quiet_option) == NULL && file_kind_of(path) != FILE_OTHER) {
        summarise(request, path, host);
    }
    return true;
}

static const struct option_group record_options = {
    "Recording",
    (const struct option *const[]){&file_option, &pid_option, &runs_option, &time_limit_option,
                                   &sampler_option, &rate_option, &allocs_option, &sampled_option,
                                   &interval_option, &symbols_option, NULL}};
static const struct option_group summary_options = {
    "The summary", (const struct option *const[]){&format_option, &json_option, &budget_option,
                                                  &quiet_option, NULL}};

const struct command record_command = {
    .name = "record",
    .operands = "(-- COMMAND... | --pid PID)",
    .purpose = "Record a program, then print the summary.",
    .details = "Records where each thread of the program and of its children runs and waits, with "
               "whole stacks, into a file that every report reads. The program's input, output and "
               "exit status are left alone.",
    .examples = (const char *const[]){"tracegist record -- ./app input.txt",
                                      "tracegist record -o before.tgist --runs 5 -- ./app",
                                      "tracegist record --allocs -- ./app",
                                      "tracegist record --pid 4242 --time-limit 10s", NULL},
    .groups =
        (const struct option_group *const[]){&record_options, &trace_options, &summary_options,
                                             &cut_options, &rewrite_options, NULL},
    .run = run,
};
