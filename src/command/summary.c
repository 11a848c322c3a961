#include "report/summary.h"
#include "command/load.h"
#include "command/options.h"

enum { DEFAULT_DEPTH = 5, DEFAULT_TEXT_BUDGET = 4096 };

static bool run(struct request *request, struct host *host, struct error *err)
{
    struct report_options options = options_report(request, host);
    options.depth = (size_t)request_number(request, &depth_option, DEFAULT_DEPTH);
    options.budget_bytes = (size_t)request_number(
        request, &budget_option, options.format == OUTPUT_TEXT ? DEFAULT_TEXT_BUDGET : 0);
    CLEANUP(input_deinit)
    struct input input = {WANT_SAMPLES | WANT_INTERVALS | WANT_SIGNPOSTS | WANT_OWN_ALLOCATIONS};
    struct query query = options_query(request, false);
    query.shows_waits = true;
    return input_view(&input, request, query, host, err) &&
           summary_write(&input.view, &options, host->out, err);
}

const struct command summary_command = {
    .name = "summary",
    .operands = "FILE...",
    .least_operands = 1,
    .purpose = "Where did the time go?",
    .details = "Lists the functions that cost most, their callers and their call stacks. Time in "
               "system code is charged to the function of yours that called it. By default a "
               "stack shows 5 frames, and text stays within 4096 bytes.",
    .examples =
        (const char *const[]){"tracegist summary App.trace",
                              "tracegist summary app.tgist --thread main --show-system",
                              "tracegist summary samples.xml toc.xml --threshold 0.5 --json", NULL},
    .groups =
        (const struct option_group *const[]){&cut_options, &selection_options, &rewrite_options,
                                             &load_options, &output_options, NULL},
    .run = run,
};
