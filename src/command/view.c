#include "command/load.h"
#include "command/options.h"
#include "export/page/page.h"
#include "os/browser.h"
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
    struct sources sources;
    struct warning_list warnings;
    ARRAY(const char *) fixed_options;
};

static void viewer_deinit(struct viewer *viewer)
{
    array_deinit(&viewer->fixed_options);
    warning_list_deinit(&viewer->warnings);
    sources_deinit(&viewer->sources);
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

/// The first selection checks the options and finds what to warn of. The second adds all that a
/// control in the page can bring in.
static bool select_samples(struct viewer *viewer, struct error *err)
{
    struct input *input = &viewer->input;
    input->query.allows_idle = input->query.shows_waits = true;
    if (!selection_init(&input->view.selection, input->profile, &input->query, err)) {
        return false;
    }
    const struct warning_list *warnings = &input->view.selection.warnings;
    for (size_t i = 0; i < warnings->all.count; i++) {
        const struct warning *warning = &warnings->all.items[i];
        if (strcmp(warning->code, "waiting_left_out") != 0) {
            warning_add(&viewer->warnings, warning->severity, warning->code, "%s",
                        warning->message);
        }
    }
    viewer->widest = input->query;
    viewer->widest.metric = METRIC_WALL;
    viewer->widest.focus = viewer->widest.ignore = (struct text_list){0};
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
    warning_add_all(&viewer->warnings, &input->profile->warnings);
    warning_add_all(&viewer->warnings, &viewer->signposts.warnings);
    return true;
}

static void list_fixed_options(struct viewer *viewer, const struct request *request)
{
    for (size_t i = 0; i < request->settings.count; i++) {
        const struct setting *setting = &request->settings.items[i];
        if (setting->option->is_carried && setting->option != &source_option &&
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
    struct viewer viewer = {.input.wants = WANT_SAMPLES | WANT_INTERVALS | WANT_SIGNPOSTS,
                            .input.query = options_query(request, false),
                            .sources.roots = request_texts(request, &source_option)};
    if (!sources_check(&viewer.sources, err) ||
        !input_load(&viewer.input, request, request_operands(request), host, err)) {
        return false;
    }
    const struct profile *profile = viewer.input.profile;
    bool lacks_samples =
        !has_samples(profile) && profile->signposts.count + profile->intervals.count > 0;
    if (!(lacks_samples ? select_signposts(&viewer, err) : select_samples(&viewer, err))) {
        return false;
    }
    list_fixed_options(&viewer, request);
    struct page page = {
        .profile = profile,
        .query = &viewer.input.query,
        .is_inverted = request_find(request, &start_inverted_option) != NULL,
        .samples = lacks_samples ? NULL : &viewer.samples,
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
