#include "command/record_trace.h"

#include <inttypes.h>

#include "command/load.h"

static const struct option template_option = {
    "--template", OPTION_TEXT, "NAME", "An Instruments template, or its file (Time Profiler)."};
static const struct option device_option = {"--device", OPTION_TEXT, "NAME|UDID",
                                            "Record on this device or simulator."};

const struct option_group trace_options = {
    "With xctrace, as on macOS or with -o NAME.trace",
    (const struct option *const[]){&template_option, &device_option, NULL}};

static struct str without_slashes(const char *path)
{
    struct str text = str_from(path);
    while (str_take_suffix(&text, "/")) {
    }
    return text;
}

bool trace_is_wanted(const struct request *request, const char *path)
{
    return INSTRUMENTS_IS_DEFAULT || request_find(request, &template_option) != NULL ||
           request_find(request, &device_option) != NULL ||
           (path != NULL && str_ends_with(without_slashes(path), ".trace"));
}

bool trace_can_read(const char *bundle, struct error *err)
{
    CLEANUP(request_deinit) struct request request = {0};
    CLEANUP(input_deinit) struct input input = {0};
    return input_load(&input, &request, (struct text_list){&bundle, 1}, &(struct host){0}, err);
}

/// Refuses the options of our own samplers.
static bool check_options(const struct request *request, struct error *err)
{
    for (size_t i = 0; i < request->settings.count; i++) {
        const struct setting *setting = &request->settings.items[i];
        struct str name = str_from(setting->option->name);
        if (str_is(name, "--rate") || str_starts_with(name, "--allocs") ||
            (str_is(name, "--sampler") && setting->number != SAMPLER_AUTO)) {
            return error_set(err, ERROR_USAGE,
                             "%s is for the samplers of Linux; with xctrace, choose a --template, "
                             "such as 'CPU Profiler' or Allocations",
                             name.chars);
        }
    }
    return true;
}

bool trace_record(struct request *request, const struct record_options *options, int64_t runs,
                  const char *path, struct host *host, struct error *err)
{
    if (!str_ends_with(without_slashes(path), ".trace")) {
        return error_set(err, ERROR_USAGE,
                         "xctrace makes a bundle, so -o must end in .trace, which %s does not",
                         path);
    }
    CLEANUP(instruments_deinit)
    struct instruments instruments = {
        arena_copy(&request->arena, without_slashes(path)), request_text(request, &template_option),
        request_text(request, &device_option), host->out, trace_can_read};
    CLEANUP(record_result_deinit) struct record_result result = {0};
    if (!check_options(request, err) || !instruments_start(&instruments, err)) {
        return false;
    }
    int64_t done = 0;
    bool is_well = true;
    while (is_well && done < runs && result.status == 0 && !result.was_interrupted) {
        is_well = instruments_run(&instruments, options, &result, err);
        done += is_well;
    }
    if (done > 0 && done < runs) {
        const char *cause = result.was_interrupted ? "it was interrupted" : "it failed";
        const char *message =
            arena_printf(&request->arena, "stopped after run %" PRId64 " of %" PRId64 ": %s", done,
                         runs, is_well ? cause : err->message);
        host->warn(host->context, &(struct warning){SEVERITY_WARNING, "runs_stopped", message});
    }
    host->status = is_well ? result.status : ERROR_SYSTEM;
    return done > 0 && instruments_finish(&instruments, err);
}
