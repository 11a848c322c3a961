#include "command/load.h"
#include "command/options.h"
#include "export/exporter.h"

static const struct option export_format_option = {
    "--format", OPTION_CHOICE, "FORMAT", "folded (the default).", .choices = exporter_names};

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
    CLEANUP(input_deinit) struct input input = {0};
    if (!input_view(&input, request, query, host, err)) {
        return false;
    }
    const struct warning_list *warnings = &input.view.selection.warnings;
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
    .details = "Nothing is cut or shortened, and system code is shown unless you hide it.",
    .examples =
        (const char *const[]){"tracegist export samples.xml --format folded -o stacks.txt", NULL},
    .groups = (const struct option_group *const[]){&selection_options, &rewrite_options,
                                                   &load_options, &export_options, NULL},
    .run = run,
};
