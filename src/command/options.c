#include "command/options.h"

static const char *const formats[] = {
    [OUTPUT_TEXT] = "text", [OUTPUT_JSON] = "json", [OUTPUT_MARKDOWN] = "markdown", NULL};
static const char *const metrics[] = {[METRIC_CPU] = "cpu",
                                      [METRIC_WAIT] = "wait",
                                      [METRIC_WALL] = "wall",
                                      [METRIC_BYTES] = "bytes",
                                      [METRIC_ALLOCS] = "allocs",
                                      [METRIC_LIVE] = "live",
                                      NULL};

const struct option budget_option = {"--budget", OPTION_INTEGER, "BYTES",
                                     "A hard cap on the output; 0 is none."};
const struct option depth_option = {
    "--depth", OPTION_INTEGER, "N",
    "Frames of each stack in summary, or levels in tree; 0 is all."};
const struct option format_option = {"--format", OPTION_CHOICE, "FORMAT",
                                     "text (the default), json or markdown.", .choices = formats};
const struct option json_option = {"--json", OPTION_FLAG, NULL, "The same as --format json."};
const struct option output_option = {"--output", OPTION_PATH,        "FILE", "Write to this file.",
                                     "-o",       .has_effects = true};
const struct option source_option = {
    "--source",      OPTION_PATH,       "PATH", "Where `lines` looks for source that has moved.",
    .repeats = true, .is_carried = true};
const struct option threshold_option = {
    "--threshold", OPTION_PERCENT, "PERCENT",
    "Leave out rows below this share (1). 0 also lifts row caps."};

static const struct option run_option = {"--run",    OPTION_INTEGER,
                                         "N",        "This run, not the last one with samples.",
                                         .least = 1, .is_carried = true};
static const struct option table_option = {"--table", OPTION_TEXT, "NAME",
                                           "This table, where a run has several with stacks.",
                                           .is_carried = true};
static const struct option metric_option = {
    "--metric",
    OPTION_CHOICE,
    "METRIC",
    "cpu (the default), wait, or wall for both; bytes, allocs or live for memory.",
    .choices = metrics,
    .is_carried = true};
static const struct option process_option = {
    "--process",     OPTION_TEXT,
    "NAME|PID|all",  "These processes, not the recording's target.",
    .repeats = true, .is_carried = true};
static const struct option thread_option = {"--thread",      OPTION_TEXT,
                                            "NAME|TID|main", "Only these threads.",
                                            .repeats = true, .is_carried = true};
static const struct option start_option = {"--start", OPTION_TIME, "T",
                                           "From this time in the run, such as 1.2s or 300ms.",
                                           .is_carried = true};
static const struct option end_option = {
    "--end", OPTION_TIME, "T", "Up to, but not including, this time.", .is_carried = true};
static const struct option during_option = {
    "--during", OPTION_TEXT, "NAME[:slowest]",
    "Only during a signpost's intervals, hang or hitch, or the longest.", .is_carried = true};
static const struct option focus_option = {
    "--focus",       OPTION_TEXT,
    "NAME",          "Keep only the samples that pass through this function.",
    .repeats = true, .is_carried = true};
static const struct option ignore_option = {
    "--ignore",      OPTION_TEXT,       "NAME", "Drop the samples that pass through this function.",
    .repeats = true, .is_carried = true};

static const struct option show_system_option = {"--show-system", OPTION_FLAG, NULL,
                                                 "Show system code, as export does by default.",
                                                 .is_carried = true};
static const struct option hide_system_option = {
    "--hide-system", OPTION_FLAG, NULL,
    "Charge system code to its callers, as reports do by default.", .is_carried = true};
static const struct option own_option = {"--own",         OPTION_TEXT,
                                         "MODULE",        "Treat this module as your own code.",
                                         .repeats = true, .is_carried = true};
static const struct option system_option = {"--system",      OPTION_TEXT,
                                            "MODULE",        "Treat this module as system code.",
                                            .repeats = true, .is_carried = true};
static const struct option by_thread_option = {
    "--by-thread", OPTION_FLAG, NULL, "Put each stack under its thread.", .is_carried = true};
static const struct option flatten_option = {"--flatten-recursion", OPTION_FLAG, NULL,
                                             "Show a function at most once in a stack.",
                                             .is_carried = true};
static const struct option charge_option = {"--charge-to-callers",
                                            OPTION_TEXT,
                                            "NAME",
                                            "Hide this function or module; its callers pay for it.",
                                            .repeats = true,
                                            .is_carried = true};
static const struct option no_inlines_option = {
    "--no-inlines", OPTION_FLAG, NULL, "Charge inlined calls to the function that holds them.",
    .is_carried = true};

const struct option_group selection_options = {
    "Which samples",
    (const struct option *const[]){&run_option, &table_option, &metric_option, &process_option,
                                   &thread_option, &start_option, &end_option, &during_option,
                                   &focus_option, &ignore_option, NULL}};
const struct option_group scope_options = {
    "Which part of the recording",
    (const struct option *const[]){&run_option, &process_option, &thread_option, &start_option,
                                   &end_option, &during_option, NULL}};
const struct option_group rewrite_options = {
    "Which frames",
    (const struct option *const[]){&show_system_option, &hide_system_option, &own_option,
                                   &system_option, &by_thread_option, &flatten_option,
                                   &charge_option, &no_inlines_option, NULL}};
const struct option_group output_options = {
    "Output", (const struct option *const[]){&format_option, &json_option, &budget_option,
                                             &output_option, NULL}};
const struct option_group cut_options = {
    "How much", (const struct option *const[]){&threshold_option, &depth_option, NULL}};

/// True if `option` is set, and later than `other`.
static bool wins_over(const struct request *request, const struct option *option,
                      const struct option *other)
{
    const struct setting *mine = request_find(request, option);
    const struct setting *theirs = request_find(request, other);
    return mine != NULL && (theirs == NULL || mine > theirs);
}

struct query options_query(struct request *request, bool show_system)
{
    return (struct query){
        .run = (uint32_t)request_number(request, &run_option, 0),
        .table = request_text(request, &table_option),
        .metric = (enum metric)request_number(request, &metric_option, METRIC_CPU),
        .processes = request_texts(request, &process_option),
        .threads = request_texts(request, &thread_option),
        .has_start = request_find(request, &start_option) != NULL,
        .has_end = request_find(request, &end_option) != NULL,
        .start_ns = request_number(request, &start_option, 0),
        .end_ns = request_number(request, &end_option, 0),
        .during = request_text(request, &during_option),
        .focus = request_texts(request, &focus_option),
        .ignore = request_texts(request, &ignore_option),
        .show_system = show_system ? !wins_over(request, &hide_system_option, &show_system_option)
                                   : wins_over(request, &show_system_option, &hide_system_option),
        .by_thread = request_find(request, &by_thread_option) != NULL,
        .flatten_recursion = request_find(request, &flatten_option) != NULL,
        .no_inlines = request_find(request, &no_inlines_option) != NULL,
        .own_modules = request_texts(request, &own_option),
        .system_modules = request_texts(request, &system_option),
        .charge_to_callers = request_texts(request, &charge_option),
    };
}

struct report_options options_report(struct request *request, const struct host *host)
{
    struct argument *carried =
        arena_allocate(&request->arena, request->settings.count, sizeof *carried);
    size_t carried_count = 0;
    for (size_t i = 0; i < request->settings.count; i++) {
        const struct setting *setting = &request->settings.items[i];
        if (setting->option->is_carried) {
            carried[carried_count++] = (struct argument){setting->option->name, setting->text};
        }
    }
    int64_t threshold = request_number(request, &threshold_option, ONE_PERCENT);
    return (struct report_options){
        .command = request->command->name,
        .format = wins_over(request, &json_option, &format_option)
                      ? OUTPUT_JSON
                      : (enum output_format)request_number(request, &format_option, OUTPUT_TEXT),
        .colour = host->colour,
        .budget_bytes = (size_t)request_number(request, &budget_option, 0),
        .threshold = (double)threshold / (100 * ONE_PERCENT),
        .depth = (size_t)request_number(request, &depth_option, 0),
        .files = request_operands(request),
        .carried = carried,
        .carried_count = carried_count,
    };
}
