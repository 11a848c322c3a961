#include "report/summary.h"

#include "base/memory.h"
#include "query/intervals.h"
#include "query/main_thread.h"
#include "query/sites.h"
#include "query/tails.h"
#include "report/header.h"
#include "report/memory.h"
#include "report/missing_symbols.h"
#include "report/next.h"
#include "report/signpost_rows.h"
#include "report/waits.h"

enum { USUAL_ROWS = 10 };

struct summary {
    const struct view *view;
    struct totals totals;
    bool *is_hot; // By label: it may have a row in SELF TIME, so its stacks and callees are kept.
    bool places_callers; // Only JSON gives a line for the rows of TOTAL TIME.
    struct sites sites;
    struct tails tails;
    struct ranking self;  // The rows that reach the threshold.
    struct ranking total; // The same, of those whose total exceeds their self weight enough.
    struct index_list stacks;
    struct site_list lines;
    struct site_list callees;
    struct main_thread_load main_thread;
    struct waits waits;
    struct crowding crowding;
    struct interval_list hangs;
    struct signpost_figures signposts;
    struct allocations memory;
};

static void summary_deinit(struct summary *summary)
{
    totals_deinit(&summary->totals);
    memory_free(summary->is_hot);
    sites_deinit(&summary->sites);
    tails_deinit(&summary->tails);
    array_deinit(&summary->self);
    array_deinit(&summary->total);
    array_deinit(&summary->stacks);
    array_deinit(&summary->lines);
    array_deinit(&summary->callees);
    waits_deinit(&summary->waits);
    array_deinit(&summary->hangs);
    signpost_figures_deinit(&summary->signposts);
    allocations_deinit(&summary->memory);
}

static void visit(void *context, const struct path *path)
{
    struct summary *summary = context;
    totals_add(&summary->totals, path);
    bool is_hot = summary->is_hot[path->labels[path->depth - 1]];
    if (is_hot || summary->places_callers) {
        sites_add(&summary->sites, summary->view, path, is_hot);
    }
    if (is_hot) {
        tails_add(&summary->tails, path);
    }
}

static void walk(struct summary *summary, const struct report_options *options)
{
    totals_deinit(&summary->totals);
    sites_deinit(&summary->sites);
    tails_deinit(&summary->tails);
    totals_init(&summary->totals, summary->view);
    sites_init(&summary->sites, summary->view);
    summary->tails.depth = options->depth;
    view_walk(summary->view, visit, summary);
    totals_finish(&summary->totals);
}

/// Returns false if a row was not expected to be hot, and so lacks its details.
static bool rank_self(struct summary *summary, int64_t least)
{
    const struct view *view = summary->view;
    const struct tally *self = summary->totals.self;
    bool were_expected = true;
    for (uint32_t i = FIRST_OTHER_LABEL; i < view->labels.count; i++) {
        const struct label *label = &view->labels.items[i];
        bool is_hot = !tally_is_empty(self[i]) &&
                      (self[i].weight >= least || label->kind == LABEL_UNRESOLVED);
        were_expected &= summary->is_hot[i] || !is_hot;
        summary->is_hot[i] = is_hot;
        if (is_hot) {
            ARRAY_PUSH(&summary->self, (struct ranked){i, label, self[i]});
        }
    }
    ranking_sort(&summary->self);
    return were_expected;
}

static void compute(struct summary *summary, const struct report_options *options)
{
    const struct view *view = summary->view;
    int64_t least = report_least_weight(options, view->selection.weight);
    summary->places_callers = options->format == OUTPUT_JSON;
    summary->is_hot = totals_guess_hot(view, least);
    walk(summary, options);
    if (!rank_self(summary, least)) {
        walk(summary, options);
    }

    CLEANUP(memory_release) bool *is_listed = memory_allocate(view->labels.count, sizeof(bool));
    for (uint32_t i = FIRST_OTHER_LABEL; i < view->labels.count; i++) {
        const struct label *label = &view->labels.items[i];
        struct tally self = summary->totals.self[i];
        struct tally total = summary->totals.total[i];
        is_listed[i] = summary->is_hot[i];
        if (total.weight >= least && total.weight - self.weight > self.weight / 10) {
            ARRAY_PUSH(&summary->total, (struct ranked){i, label, total});
            is_listed[i] = true;
        }
    }
    ranking_sort(&summary->total);
    tails_rank(&summary->tails, view, least, &summary->stacks);
    sites_list(&summary->sites, view, is_listed, SITE_BY_LINE, &summary->lines);
    sites_list(&summary->sites, view, summary->is_hot, SITE_BY_CALLEE, &summary->callees);
    summary->main_thread = main_thread_load(&view->selection);
    waits_init(&summary->waits, view);
    if (view->selection.has_timed_waits) {
        summary->crowding = crowding_find(&view->selection);
    }
    intervals_select(&view->selection, INTERVAL_HANG, &summary->hangs);
}

struct layout {
    struct report *report;
    struct document *document;
    const struct summary *summary;
    const struct selection *selection;
    struct naming *naming;
};

/// Every table begins with these.
enum { SHARE, WEIGHT, SAMPLES, FIRST_OWN_COLUMN };
#define TALLY_COLUMNS                                                                              \
    {NULL, "Share", COLUMN_NUMBER, 6}, {"weight", "Weight", COLUMN_NUMBER, 8},                     \
    {                                                                                              \
        "samples"                                                                                  \
    }

static struct value *add_row(const struct layout *layout, struct section *table,
                             enum audience audience, struct tally tally)
{
    struct value *values = document_row(layout->document, table, audience)->values;
    values[SHARE] = value_share(layout->document, tally.weight, layout->selection->weight);
    values[WEIGHT] = value_weight(layout->document, tally.weight, layout->selection->unit);
    values[SAMPLES] = header_samples(layout->report, layout->selection, tally.samples);
    return values;
}

enum { MODULE = FIRST_OWN_COLUMN, FUNCTION, FILE_PATH, LINE, PLACE, CALLEES, MARK };

static const struct table_column self_columns[] = {
    TALLY_COLUMNS,
    {"module", "Module", COLUMN_CODE},
    {"function", "Function", COLUMN_CODE},
    {"file"},
    {"line"},
    {NULL, "Hottest line", COLUMN_CODE},
    {NULL, "Pays for", COLUMN_TEXT},
    {NULL, "Note", COLUMN_TEXT},
};

static const struct table_column total_columns[] = {
    TALLY_COLUMNS, {"module"}, {"function", "Function", COLUMN_CODE}, {"file"}, {"line"},
    {0},           {0},        {NULL, "Note", COLUMN_TEXT},
};

static void fill_place(const struct layout *layout, uint32_t label, struct value *values)
{
    const struct site_list *lines = &layout->summary->lines;
    size_t i = site_list_find(lines, label);
    while (i < lines->count && lines->items[i].label == label && lines->items[i].file.index == 0) {
        i++;
    }
    if (i == lines->count || lines->items[i].label != label) {
        return;
    }
    struct str file = profile_str(layout->selection->profile, lines->items[i].file);
    uint32_t line = lines->items[i].line;
    values[FILE_PATH] = value_text(file.chars);
    values[LINE] = value_count(layout->document, line == 0 ? UNKNOWN : line);
    values[PLACE] =
        value_text(line == 0 ? str_base_name(file).chars
                             : document_printf(layout->document, "%s:%s", str_base_name(file).chars,
                                               values[LINE].shown));
}

static struct value describe_callees(const struct layout *layout, const struct ranked *function)
{
    const struct site_list *callees = &layout->summary->callees;
    size_t first = site_list_find(callees, function->index);
    size_t count = 0;
    while (first + count < callees->count &&
           callees->items[first + count].label == function->index) {
        count++;
    }
    return count == 0 ? (struct value){0}
                      : naming_callees(layout->naming, callees->items + first, count,
                                       function->tally.weight);
}

static struct value *add_function(const struct layout *layout, struct section *table,
                                  const struct ranked *function)
{
    struct value *values = add_row(layout, table, FOR_ALL, function->tally);
    values[MODULE] = value_text(function->label->module);
    values[FUNCTION] = naming_value(layout->naming, function->label->name);
    fill_place(layout, function->index, values);
    values[MARK] = header_thin_mark(layout->report, layout->selection, function->tally.samples);
    return values;
}

/// Accounts for all the weight that the first `shown` rows of SELF TIME do not.
static void add_other(const struct layout *layout, struct section *self, size_t shown)
{
    const struct summary *summary = layout->summary;
    struct tally more = {0};
    int64_t functions = -(int64_t)shown;
    for (size_t i = FIRST_OTHER_LABEL; i < summary->view->labels.count; i++) {
        tally_add(&more, summary->totals.self[i]);
        functions += !tally_is_empty(summary->totals.self[i]);
    }
    for (size_t i = 0; i < shown; i++) {
        struct tally listed = summary->self.items[i].tally;
        tally_add(&more, (struct tally){-listed.weight, -listed.samples});
    }
    const struct {
        const char *reason;
        const char *words;
        struct tally tally;
    } parts[] = {
        {"more functions", report_counted(layout->report, functions, "more function", NULL), more},
        {"system code", "system code", summary->totals.self[SYSTEM_CODE_LABEL]},
        {"no stack", "no stack", summary->totals.self[NO_STACK_LABEL]},
    };
    static const struct table_column columns[] = {TALLY_COLUMNS, {"reason"}};
    struct section *other =
        document_table(layout->document, "other", NULL, columns, COUNT_OF(columns));
    CLEANUP(buffer_deinit) struct buffer words = {0};
    struct tally rest = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!tally_is_empty(parts[i].tally)) {
            add_row(layout, other, FOR_ALL, parts[i].tally)[FIRST_OWN_COLUMN] =
                value_text(parts[i].reason);
            buffer_separate(&words, ", ");
            buffer_append_text(&words, parts[i].words);
            tally_add(&rest, parts[i].tally);
        }
    }
    if (words.length > 0) {
        add_row(layout, self, FOR_PEOPLE, rest)[FUNCTION] =
            value_text(document_printf(layout->document, "(%s)", buffer_text(&words)));
    }
}

static bool is_of_memory(const struct layout *layout)
{
    return metric_is_memory(layout->selection->query->metric);
}

static void add_self(const struct layout *layout)
{
    const struct ranking *self = &layout->summary->self;
    struct section *table =
        document_table(layout->document, "self", is_of_memory(layout) ? "SELF" : "SELF TIME",
                       self_columns, COUNT_OF(self_columns));
    size_t shown = SMALLER(self->count, layout->report->detail.max_rows);
    for (size_t i = 0; i < shown; i++) {
        struct value *values = add_function(layout, table, &self->items[i]);
        if (!layout->report->detail.is_terse) {
            values[CALLEES] = describe_callees(layout, &self->items[i]);
        }
    }
    add_other(layout, table, shown);
}

/// Under a budget, the other tables give way before SELF TIME does.
static size_t lesser_rows(const struct layout *layout, size_t count)
{
    struct detail detail = layout->report->detail;
    size_t cap = SMALLER(report_row_cap(layout->report, USUAL_ROWS), detail.max_rows / 2 + 1);
    return detail.is_terse ? 0 : SMALLER(count, cap);
}

static void add_total(const struct layout *layout)
{
    const struct ranking *total = &layout->summary->total;
    struct section *table = document_table(
        layout->document, "total",
        is_of_memory(layout) ? "TOTAL (callers)" : "TOTAL TIME (callers with significant overhead)",
        total_columns, COUNT_OF(total_columns));
    size_t shown = lesser_rows(layout, total->count);
    for (size_t i = 0; i < shown; i++) {
        add_function(layout, table, &total->items[i])[FUNCTION].shown =
            naming_shorten(layout->naming, total->items[i].label->full_name);
    }
    int64_t more = (int64_t)(total->count - shown);
    document_fact(layout->document, "total_left_out", value_count(layout->document, more));
    if (shown > 0 && more > 0) {
        document_row(layout->document, table, FOR_PEOPLE)->values[FUNCTION] =
            value_text(document_printf(layout->document, "(%s)",
                                       report_counted(layout->report, more, "more caller", NULL)));
    }
}

enum { FRAMES = FIRST_OWN_COLUMN, IS_CUT, IS_FOLDED, FOLD_MARK, THIN_MARK };

static void add_stack(const struct layout *layout, struct section *table, const struct tail *tail)
{
    const struct summary *summary = layout->summary;
    CLEANUP(array_deinit) ARRAY(const char *) names = {0};
    CLEANUP(buffer_deinit) struct buffer text = {0};
    buffer_append_text(&text, tail->is_cut ? "\xE2\x80\xA6" : "");
    for (size_t i = tail->length; i-- > 0;) {
        uint32_t label = summary->tails.labels.items[tail->start + i];
        ARRAY_PUSH(&names, summary->view->labels.items[label].full_name);
        buffer_separate(&text, " > ");
        buffer_append_text(&text, naming_shorten(layout->naming, ARRAY_LAST(&names)));
    }
    struct value *values = add_row(layout, table, FOR_ALL, tail->tally);
    values[FRAMES] = value_list(layout->document, (struct text_list){names.items, names.count});
    values[FRAMES].shown = arena_copy(&layout->document->arena, buffer_str(&text));
    values[IS_CUT] = value_bool(tail->is_cut);
    values[IS_FOLDED] = value_bool(tail->is_folded);
    values[FOLD_MARK] = value_text(tail->is_folded ? "(recursion folded)" : NULL);
    values[THIN_MARK] = header_thin_mark(layout->report, layout->selection, tail->tally.samples);
}

static void add_stacks(const struct layout *layout)
{
    static const struct table_column columns[] = {
        TALLY_COLUMNS, {"frames", "Stack", COLUMN_CODE}, {"cut"},
        {"folded"},    {NULL, "Recursion", COLUMN_TEXT}, {NULL, "Note", COLUMN_TEXT},
    };
    const struct summary *summary = layout->summary;
    struct section *table =
        document_table(layout->document, "stacks", "CALL STACKS", columns, COUNT_OF(columns));
    size_t shown = lesser_rows(layout, summary->stacks.count);
    struct tally rest = {layout->selection->weight};
    for (size_t i = 0; i < shown; i++) {
        const struct tail *tail = &summary->tails.all.items[summary->stacks.items[i]];
        add_stack(layout, table, tail);
        rest.weight -= tail->tally.weight;
    }
    document_fact(layout->document, "other_stacks_weight",
                  value_weight(layout->document, rest.weight, layout->selection->unit));
    if (rest.weight > 0 && !layout->report->detail.is_terse) {
        add_row(layout, table, FOR_PEOPLE, rest)[FRAMES] = value_text(
            shown > 0 ? "(other stacks)" : "(no stack of your own code reaches the threshold)");
    }
}

static void add_main_thread(const struct layout *layout)
{
    struct main_thread_load load = layout->summary->main_thread;
    if (main_thread_waits(load)) {
        bool lacks_core = layout->summary->waits.main_runnable_ns > load.window_ns / 2;
        document_line(
            layout->document, "Main thread: on CPU %s of %s, so most of its time is waiting%s.",
            unit_format_seconds(load.cpu_ns).chars, unit_format_seconds(load.window_ns).chars,
            lacks_core ? " for a free core" : "");
    }
}

static void add_next(const struct layout *layout)
{
    const struct summary *summary = layout->summary;
    int64_t hidden = summary->totals.self[SYSTEM_CODE_LABEL].weight;
    // Nothing more can be learnt about time that has no sample.
    size_t top = 0;
    while (top < summary->self.count &&
           str_ends_with(str_from(summary->self.items[top].label->name), "not sampled]")) {
        top++;
    }
    int64_t hottest = top == summary->self.count ? 0 : summary->self.items[top].tally.weight;
    if (hidden > hottest && !summary->view->shows_system) {
        warning_add(&layout->document->warnings, SEVERITY_NOTE, "system_only",
                    "%s is in stacks with no frame of your own code",
                    value_share(layout->document, hidden, layout->selection->weight).shown);
        report_next(layout->report, "summary", &(struct argument){"--show-system"}, 1);
    } else if (hottest > 0 &&
               !next_lines(layout->naming, summary->view, summary->self.items[top].index)) {
        next_callers(layout->naming, summary->view, summary->self.items[top].index);
    }
    if (summary->hangs.count > 0 && !layout->selection->has_window) {
        warning_add(&layout->document->warnings, SEVERITY_NOTE, "hangs",
                    "this run has %s; --during hang selects that time",
                    report_counted(layout->report, (int64_t)summary->hangs.count, "hang", NULL));
        report_next(layout->report, "timeline", NULL, 0);
    }
    if (main_thread_waits(summary->main_thread) || summary->crowding.crowded_ns > 0) {
        report_next(layout->report, "threads", NULL, 0);
    }
}

static void build(struct report *report, void *context)
{
    const struct summary *summary = context;
    const struct selection *selection = &summary->view->selection;
    CLEANUP(naming_deinit) struct naming naming = {report, selection->profile};
    struct layout layout = {report, &report->document, summary, selection, &naming};
    header_add(report, selection);
    add_main_thread(&layout);
    add_self(&layout);
    add_total(&layout);
    add_stacks(&layout);
    waits_add_tables(&naming, summary->view, &summary->waits, lesser_rows(&layout, SIZE_MAX));
    waits_warn_of_crowding(report, summary->crowding);
    missing_symbols_add_notes(report, summary->view, summary->totals.self);
    add_next(&layout);
    top_signposts_add(report, &summary->signposts);
    memory_lines_add(report, &summary->memory);
}

bool summary_write(const struct view *view, const struct report_options *options, struct sink *out,
                   struct error *err)
{
    CLEANUP(summary_deinit) struct summary summary = {.view = view};
    compute(&summary, options);
    top_signposts_init(&summary.signposts, &view->selection);
    memory_lines_init(&summary.memory, &view->selection);
    return report_write(options, build, &summary, out, err);
}
