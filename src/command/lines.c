#include "report/lines.h"
#include "command/load.h"
#include "command/options.h"

static const struct option function_option = {"--function", OPTION_TEXT, "NAME",
                                              "This function, not those with the most self weight.",
                                              .repeats = true};
static const struct option_group lines_options = {
    "Which lines", (const struct option *const[]){&function_option, NULL}};

static bool run(struct request *request, struct host *host, struct error *err)
{
    struct report_options options = options_report(request, host);
    struct lines_options wishes = {request_texts(request, &function_option),
                                   request_texts(request, &source_option)};
    CLEANUP(input_deinit) struct input input = {0};
    return input_view(&input, request, options_query(request, false), host, err) &&
           lines_write(&input.view, wishes, &options, host->out, err);
}

const struct command lines_command = {
    .name = "lines",
    .operands = "FILE...",
    .least_operands = 1,
    .purpose = "Which source lines cost what?",
    .details =
        "Shows source with the weight of each line and the hidden calls that it pays for. Without "
        "the source it gives file and line. The threshold applies within each function.",
    .examples = (const char *const[]){"tracegist lines App.trace --function parse",
                                      "tracegist lines app.tgist --source ~/src/app", NULL},
    .groups = (const struct option_group *const[]){&lines_options, &cut_options, &selection_options,
                                                   &rewrite_options, &load_options, &output_options,
                                                   NULL},
    .run = run,
};
