#include "report/timeline.h"
#include "command/load.h"
#include "command/options.h"

static bool run(struct request *request, struct host *host, struct error *err)
{
    struct report_options options = options_report(request, host);
    struct query query = options_query(request, false);
    query.allows_idle = true;
    // Live bytes get their row beside the time.
    query.metric = metric_is_memory(query.metric) ? METRIC_CPU : query.metric;
    query.allows_only_intervals = true;
    CLEANUP(input_deinit)
    struct input input = {WANT_SAMPLES | WANT_INTERVALS | WANT_SIGNPOSTS | WANT_OWN_ALLOCATIONS};
    return input_view(&input, request, query, host, err) &&
           timeline_write(&input.view, &options, host->out, err);
}

const struct command timeline_command = {
    .name = "timeline",
    .operands = "FILE...",
    .least_operands = 1,
    .purpose = "When was it busy, and when did it hang?",
    .details =
        "Charts each thread's weight over time, and gives the command that opens each of the "
        "busiest windows. Lists hangs, hitches and thermal states where the files have them.",
    .examples = (const char *const[]){"tracegist timeline App.trace",
                                      "tracegist timeline App.trace --start 1s --end 2s", NULL},
    .groups =
        (const struct option_group *const[]){&cut_options, &selection_options, &rewrite_options,
                                             &load_options, &output_options, NULL},
    .run = run,
};
