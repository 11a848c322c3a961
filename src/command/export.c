#include "command/load.h"
#include "command/options.h"
#include "export/exporter.h"

static const struct option export_format_option = {
    "--format", OPTION_CHOICE, "FORMAT",
    "folded (the default), pprof, speedscope, trace-event (for Perfetto) or svg (a flame graph).",
    .choices = exporter_names};

static const struct option_group export_options = {
    "Output", (const struct option *const[]){&export_format_option, &output_option, NULL}};

static bool run(struct request *request, struct host *host, struct error *err)
{
    const struct exporter *exporter =
        exporter_at((size_t)request_number(request, &export_format_option, 0));
    if (exporter->is_binary && host->is_terminal) {
        return error_set(err, ERROR_USAGE, "this format is not text; write it to a file with -o");
    }
    struct query query = options_query(request, true);
    query.keep_addresses = true;
    CLEANUP(input_deinit)
    struct input input = {WANT_SAMPLES | WANT_INTERVALS |
                          (exporter->is_timeline ? WANT_SIGNPOSTS : 0)};
    if (!input_view(&input, request, query, host, err)) {
        return false;
    }
    struct warning_list *warnings = &input.view.selection.warnings;
    if (exporter->is_timeline && !input.view.selection.has_times) {
        warning_add(warnings, SEVERITY_NOTE, "no_times",
                    "this profile has no times, so its stacks are laid end to end: their lengths "
                    "are their weights, and their order means nothing");
    }
    for (size_t i = 0; i < warnings->all.count; i++) {
        host->warn(host->context, &warnings->all.items[i]);
    }
    return exporter->write(&input.view, host->out, err);
}

const struct command export_command = {
    .name = "export",
    .operands = "FILE...",
    .least_operands = 1,
    .purpose = "Write the samples for other tools.",
    .details = "System code is shown unless you hide it. Nothing is cut or shortened, except that "
               "a flame graph counts the frames that are too small to draw.",
    .examples =
        (const char *const[]){"tracegist export App.trace --format folded -o stacks.txt",
                              "tracegist export App.trace --format svg --thread main -o flame.svg",
                              "tracegist export App.trace --format trace-event -o trace.json",
                              NULL},
    .groups = (const struct option_group *const[]){&selection_options, &rewrite_options,
                                                   &load_options, &export_options, NULL},
    .run = run,
};
