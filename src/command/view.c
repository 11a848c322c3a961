#include <inttypes.h>

#include "base/memory.h"
#include "command/load.h"
#include "command/options.h"
#include "export/page/page.h"
#include "os/browser.h"
#include "query/allocations.h"
#include "report/missing_symbols.h"
#include "report/sources.h"

static const struct option no_source_option = {"--no-source", OPTION_FLAG, NULL,
                                               "Leave all source text out of the page."};
static const struct option start_inverted_option = {"--invert", OPTION_FLAG, NULL,
                                                    "Open with the call tree inverted."};
static const struct option_group page_options = {
    "The page", (const struct option *const[]){&output_option, &no_source_option,
                                               &start_inverted_option, NULL}};

/// The options that the page has a control for. All others choose what goes into it.
static const char *const switched_options[] = {"--metric",
                                               "--focus",
                                               "--ignore",
                                               "--show-system",
                                               "--hide-system",
                                               "--by-thread",
                                               "--no-inlines",
                                               "--flatten-recursion",
                                               "--charge-to-callers",
                                               NULL};

struct viewer {
    struct input input;
    struct query widest;
    struct selection samples;
    struct signpost_selection signposts;
    struct allocations allocations;
    struct sources sources;
    struct warning_list warnings;
    ARRAY(const char *) fixed_options;
};

static void viewer_deinit(struct viewer *viewer)
{
    array_deinit(&viewer->fixed_options);
    warning_list_deinit(&viewer->warnings);
    sources_deinit(&viewer->sources);
    allocations_deinit(&viewer->allocations);
    signposts_deinit(&viewer->signposts);
    selection_deinit(&viewer->samples);
    input_deinit(&viewer->input);
}

static struct page_source find_source(void *context, string_id file, const char *function)
{
    struct viewer *viewer = context;
    const struct source_text *text = sources_get(&viewer->sources, viewer->input.profile, file);
    const char *problem =
        text->path == NULL      ? "the file was not found; --source names the folder that holds it"
        : text->problem != NULL ? text->problem
        : !source_text_mentions(text, function) ? "the file has changed: it lacks the function"
                                                : NULL;
    return (struct page_source){text->lines, text->line_count, problem};
}

static bool has_samples(const struct profile *profile)
{
    for (size_t i = 0; i < profile->tables.count; i++) {
        if (profile->tables.items[i].has_stacks && profile->tables.items[i].samples.count > 0) {
            return true;
        }
    }
    return false;
}

/// The page finds out for itself, for each window, what two of these warnings say.
static void add_warnings(struct viewer *viewer, const struct warning_list *warnings)
{
    for (size_t i = 0; i < warnings->all.count; i++) {
        const struct warning *warning = &warnings->all.items[i];
        if (strcmp(warning->code, "waiting_left_out") != 0 &&
            strcmp(warning->code, "nothing_own") != 0) {
            warning_add(&viewer->warnings, warning->severity, warning->code, "%s",
                        warning->message);
        }
    }
}

static void note_missing_symbols(struct viewer *viewer, const struct report_options *options)
{
    struct report report = {options};
    CLEANUP(memory_release) struct tally *self = totals_gather_self(&viewer->input.view);
    missing_symbols_add_notes(&report, &viewer->input.view, self);
    add_warnings(viewer, &report.document.warnings);
    document_deinit(&report.document);
}

/// The first selection checks the options and finds what to warn of. The second adds all that a
/// control in the page can bring in.
static bool select_samples(struct viewer *viewer, const struct report_options *options,
                           struct error *err)
{
    struct input *input = &viewer->input;
    input->query.allows_idle = input->query.metric == METRIC_CPU;
    input->query.allows_only_intervals = true;
    if (!view_init(&input->view, input->profile, &input->query, err)) {
        return false;
    }
    add_warnings(viewer, &input->view.selection.warnings);
    note_missing_symbols(viewer, options);
    viewer->widest = input->query;
    viewer->widest.focus = viewer->widest.ignore = (struct text_list){0};
    if (!metric_is_memory(input->query.metric) && !input->view.selection.lacks_samples &&
        (input->view.selection.has_waiting || input->view.selection.samples > 0)) {
        viewer->widest.metric = METRIC_WALL;
    }
    if (!selection_init(&viewer->samples, input->profile, &viewer->widest, err)) {
        return false;
    }
    signposts_select_beside(&viewer->signposts, &viewer->samples);
    return true;
}

static bool select_signposts(struct viewer *viewer, struct error *err)
{
    const struct input *input = &viewer->input;
    if (!signposts_select(&viewer->signposts, input->profile, &input->query, err)) {
        return false;
    }
    add_warnings(viewer, &input->profile->warnings);
    add_warnings(viewer, &viewer->signposts.warnings);
    return true;
}

static void note_other_signposts(struct viewer *viewer)
{
    int64_t others = viewer->signposts.other_intervals + viewer->signposts.other_events;
    if (others > 0) {
        warning_add(&viewer->warnings, SEVERITY_NOTE, "other_processes",
                    "signposts of other processes are left out (%" PRId64 "); --process all "
                    "includes them",
                    others);
    }
}

/// A filter can suit the samples and name nothing that allocated, which only costs the lane.
static void select_memory(struct viewer *viewer)
{
    struct query query = viewer->input.query;
    query.threads = query.focus = query.ignore = (struct text_list){0};
    struct error failure = {0};
    if (!allocations_init(&viewer->allocations, viewer->input.profile, &query, &failure)) {
        warning_add(&viewer->warnings, SEVERITY_NOTE, "no_memory_lane", "memory is not shown: %s",
                    failure.message);
    }
}

static void list_fixed_options(struct viewer *viewer, const struct request *request)
{
    for (size_t i = 0; i < request->settings.count; i++) {
        const struct setting *setting = &request->settings.items[i];
        if (setting->option->is_carried &&
            !str_starts_with_any(str_from(setting->option->name), switched_options)) {
            ARRAY_PUSH(&viewer->fixed_options, setting->option->name);
            ARRAY_PUSH(&viewer->fixed_options, setting->text);
        }
    }
}

static bool write_and_open(const struct page *page, struct host *host, struct error *err)
{
    CLEANUP(sink_deinit) struct sink whole = {0};
    CLEANUP(buffer_deinit) struct buffer path = {0};
    if (!page_write(page, &whole, err) ||
        !browser_save_page(buffer_str(&whole.pending), &path, err)) {
        return false;
    }
    buffer_printf(&host->out->pending, "%s\n", buffer_text(&path));
    sink_flush(host->out);
    struct error failure = {0};
    if (!browser_open(buffer_text(&path), &failure)) {
        host->warn(host->context, &(struct warning){SEVERITY_NOTE, "not_opened", failure.message});
    }
    return true;
}

static bool run(struct request *request, struct host *host, struct error *err)
{
    CLEANUP(viewer_deinit)
    struct viewer viewer = {.input.wants = WANT_SAMPLES | WANT_INTERVALS | WANT_SIGNPOSTS |
                                           WANT_OWN_ALLOCATIONS,
                            .input.query = options_query(request, false),
                            .sources.roots = request_texts(request, &source_option)};
    if (!sources_check(&viewer.sources, err) ||
        !input_load(&viewer.input, request, request_operands(request), host, err)) {
        return false;
    }
    const struct profile *profile = viewer.input.profile;
    struct query *query = &viewer.input.query;
    bool lacks_samples = !has_samples(profile) && query->metric == METRIC_CPU;
    if (lacks_samples && heaps_were_recorded(profile, query)) {
        query->metric = METRIC_BYTES;
    }
    bool is_of_signposts =
        lacks_samples && query->metric == METRIC_CPU && profile->signposts.count > 0;
    struct report_options options = options_report(request, host);
    if (!(is_of_signposts ? select_signposts(&viewer, err)
                          : select_samples(&viewer, &options, err))) {
        return false;
    }
    note_other_signposts(&viewer);
    select_memory(&viewer);
    list_fixed_options(&viewer, request);
    struct page page = {
        .profile = profile,
        .query = query,
        .is_inverted = request_find(request, &start_inverted_option) != NULL,
        .memory = viewer.allocations.track,
        .samples = is_of_signposts ? NULL : &viewer.samples,
        .signposts = &viewer.signposts,
        .warnings = &viewer.warnings,
        .files = request_operands(request),
        .fixed_options = {viewer.fixed_options.items, viewer.fixed_options.count},
        .find_source = request_find(request, &no_source_option) == NULL ? find_source : NULL,
        .context = &viewer,
    };
    for (size_t i = 0; i < viewer.warnings.all.count; i++) {
        host->warn(host->context, &viewer.warnings.all.items[i]);
    }
    return request_find(request, &output_option) != NULL ? page_write(&page, host->out, err)
                                                         : write_and_open(&page, host, err);
}

const struct command view_command = {
    .name = "view",
    .operands = "FILE...",
    .least_operands = 1,
    .purpose = "A page with a timeline, a flame graph and a call tree.",
    .details = "Writes one HTML file that needs no network, opens it in your browser and prints "
               "its path. With -o it only writes the file. The page holds source text of your own "
               "hot functions, unless you pass --no-source.",
    .examples = (const char *const[]){"tracegist view App.trace",
                                      "tracegist view App.trace --no-source -o profile.html", NULL},
    .groups = (const struct option_group *const[]){&page_options, &selection_options,
                                                   &rewrite_options, &load_options, NULL},
    .run = run,
};
