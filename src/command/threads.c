#include "report/threads.h"
#include "command/load.h"
#include "command/options.h"

static bool run(struct request *request, struct host *host, struct error *err)
{
    struct report_options options = options_report(request, host);
    struct query query = options_query(request, false);
    query.allows_idle = true;
    CLEANUP(input_deinit) struct input input = {0};
    return input_view(&input, request, query, host, err) &&
           threads_write(&input.view, &options, host->out, err);
}

const struct command threads_command = {
    .name = "threads",
    .operands = "FILE...",
    .least_operands = 1,
    .purpose = "Who ran, who waited, and on what?",
    .details = "Holds each thread's CPU time against the length of the window. Says when the main "
               "thread mostly waits, and when more threads are busy than there are cores.",
    .examples = (const char *const[]){"tracegist threads App.trace",
                                      "tracegist threads App.trace --during hang", NULL},
    .groups =
        (const struct option_group *const[]){&cut_options, &selection_options, &rewrite_options,
                                             &load_options, &output_options, NULL},
    .run = run,
};
