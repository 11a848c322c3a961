#include "report/diff.h"

#include <math.h>

#include "report/amounts.h"
#include "report/naming.h"

/// A table lists its real changes up to the first number, and other rows up to the second.
enum { MOST_CHANGES = 15, FEWEST_ROWS = 5 };

enum { DELTA, GROWTH, OLD, NEW, LOW, HIGH, INTERVAL, VERDICT, MODULE, UNIT, NAME };

#define CHANGE_COLUMNS                                                                             \
    {"delta", "Change", COLUMN_NUMBER}, {NULL, "Relative", COLUMN_NUMBER},                         \
        {"before", "Before", COLUMN_NUMBER}, {"after", "After", COLUMN_NUMBER}, {"low"}, {"high"}, \
        {NULL, "95% interval", COLUMN_NUMBER},                                                     \
    {                                                                                              \
        "verdict", "Verdict", COLUMN_TEXT                                                          \
    }

static const struct table_column function_columns[] = {
    CHANGE_COLUMNS, {"module", "Module", COLUMN_CODE}, {0}, {"function", "Function", COLUMN_CODE}};
static const struct table_column named_columns[] = {
    CHANGE_COLUMNS, {"quantity", "Quantity", COLUMN_TEXT}, {"unit"}, {"name", "Name", COLUMN_CODE}};

static const struct {
    const char *key;
    const char *title;
} sections[GROUP_COUNT] = {
    [GROUP_SELF] = {"changes", "SELF TIME"},
    [GROUP_TOTAL] = {"total_changes", "TOTAL TIME"},
    [GROUP_SIGNPOSTS] = {"signposts", "SIGNPOSTS"},
    [GROUP_WAITS] = {"waits", "WAITING"},
    [GROUP_ALLOCATIONS] = {"allocations", "ALLOCATIONS"},
};

struct layout {
    struct report *report;
    struct document *document;
    const struct comparison *comparison;
    struct naming namings[SIDE_COUNT];
};

static const char *describe_interval(struct document *document, const struct change *change)
{
    return isnan(change->low)
               ? NULL
               : document_printf(document, "%s to %s",
                                 value_difference(document, change->low, change->key->unit).shown,
                                 value_difference(document, change->high, change->key->unit).shown);
}

/// The longer form tells the name apart from the functions of both sides.
static const char *shorten_name(struct layout *layout, const char *name)
{
    const char *before = naming_shorten(&layout->namings[BEFORE], name);
    const char *after = naming_shorten(&layout->namings[AFTER], name);
    return strlen(before) > strlen(after) ? before : after;
}

static void add_change(struct layout *layout, struct section *table, const struct change *change,
                       bool is_shown)
{
    struct document *document = layout->document;
    const struct quantity_key *key = change->key;
    struct value *values = document_row(document, table, is_shown ? FOR_ALL : FOR_PROGRAMS)->values;
    values[DELTA] = value_difference(document, change->delta, key->unit);
    values[GROWTH] = value_growth(document, change->before, change->after);
    values[OLD] = value_amount(document, change->before, key->unit);
    values[NEW] = value_amount(document, change->after, key->unit);
    values[LOW] = value_real(document, change->low, 0);
    values[HIGH] = value_real(document, change->high, 0);
    values[INTERVAL] = value_text(describe_interval(document, change));
    values[VERDICT] = value_text(change_verdict_name(change->verdict));
    values[MODULE] = value_text(key->group <= GROUP_TOTAL ? key->module : key->measure);
    values[UNIT] = value_text(unit_name(key->unit));
    values[NAME] =
        value_shown_as(value_text(key->name), is_shown ? shorten_name(layout, key->name) : NULL);
}

/// True for the total of a function that calls nothing: SELF TIME has the same row.
static bool repeats_self(const struct changes *changes, const struct change *total)
{
    for (size_t i = 0; i < changes->all.count && total->key->group == GROUP_TOTAL; i++) {
        const struct change *self = &changes->all.items[i];
        if (self->key->group == GROUP_SELF && self->before == total->before &&
            self->after == total->after && self->key->name == total->key->name) {
            return true;
        }
    }
    return false;
}

static void announce_rest(struct layout *layout, struct section *table, const size_t *rest,
                          size_t untested)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    for (enum change_verdict verdict = CHANGE_FASTER + 1; verdict-- > 0;) {
        if (rest[verdict] > 0) {
            buffer_separate(&text, ", ");
            buffer_printf(&text, "%zu %s", rest[verdict], change_verdict_name(verdict));
        }
    }
    if (untested > 0) {
        buffer_separate(&text, ", ");
        buffer_printf(&text, "%zu below the threshold", untested);
    }
    if (text.length > 0 && layout->report->options->format != OUTPUT_JSON) {
        document_line(layout->document, "Not listed under %s: %s.", table->title,
                      buffer_text(&text));
    }
}

static void add_group(struct layout *layout, enum quantity_group group)
{
    const struct changes *changes = &layout->comparison->changes;
    const struct report *report = layout->report;
    struct section *table = document_table(
        layout->document, sections[group].key, sections[group].title,
        group <= GROUP_TOTAL ? function_columns : named_columns, COUNT_OF(function_columns));
    table->is_grid = true;
    bool is_json = report->options->format == OUTPUT_JSON;
    bool has_filler = group == GROUP_SELF || group == GROUP_SIGNPOSTS;
    size_t rest[CHANGE_FASTER + 1] = {0};
    size_t shown = 0;
    for (size_t i = 0; i < changes->all.count; i++) {
        const struct change *change = &changes->all.items[i];
        if (change->key->group != group || (!is_json && repeats_self(changes, change))) {
            continue;
        }
        size_t usual = change_is_real(change) ? MOST_CHANGES : has_filler ? FEWEST_ROWS : 0;
        if (shown < report_row_cap(report, is_json ? SIZE_MAX : usual)) {
            add_change(layout, table, change, !is_json);
            shown++;
        } else {
            rest[change->verdict]++;
        }
    }
    announce_rest(layout, table, rest,
                  shown == 0 || group == GROUP_TOTAL ? 0 : changes->untested[group]);
}

static void add_verdict(struct layout *layout)
{
    struct document *document = layout->document;
    const struct comparison *comparison = layout->comparison;
    const struct change *whole = &comparison->changes.all.items[0];
    enum unit unit = whole->key->unit;
    const char *interval = describe_interval(document, whole);
    const char *growth = value_growth(document, whole->before, whole->after).shown;
    document_line(document, "Verdict: %s  %s: %s to %s  Change: %s%s%s%s%s",
                  change_verdict_name(whole->verdict), comparison->weight_name,
                  value_amount(document, whole->before, unit).shown,
                  value_amount(document, whole->after, unit).shown,
                  value_difference(document, whole->delta, unit).shown, growth == NULL ? "" : ", ",
                  growth == NULL ? "" : growth,
                  interval == NULL ? "" : "  95% interval: ", interval == NULL ? "" : interval);
    const size_t *runs = comparison->quantities.run_counts;
    document_line(document, "Runs: %zu before, %zu after%s%s", runs[BEFORE], runs[AFTER],
                  comparison->rules.is_paired ? ", in turns and compared in pairs" : "",
                  runs[BEFORE] + runs[AFTER] > 2 ? "; figures are means per run" : "");
    document_fact(document, "verdict", value_text(change_verdict_name(whole->verdict)));
    document_fact(document, "unit", value_text(unit_name(unit)));
    const char *const keys[] = {"before", "after", "delta", "low", "high", "margin"};
    const double figures[] = {whole->before, whole->after,
                              whole->delta,  whole->low,
                              whole->high,   interval == NULL ? comparison->rules.margin : NAN};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        document_fact(document, keys[i], value_real(document, figures[i], 0));
    }
    document_fact(document, "runs_before", value_unsigned(document, runs[BEFORE]));
    document_fact(document, "runs_after", value_unsigned(document, runs[AFTER]));
    document_fact(document, "paired", value_bool(comparison->rules.is_paired));
}

static void add_next(struct layout *layout)
{
    const struct changes *changes = &layout->comparison->changes;
    for (size_t i = 0; i < changes->all.count && layout->report->options->files.count > 0; i++) {
        const struct change *change = &changes->all.items[i];
        if (change->key->group == GROUP_SELF && change->verdict == CHANGE_SLOWER &&
            change->key->name[0] != '[') {
            struct argument extra[] = {{"--invert"},
                                       {"--focus", shorten_name(layout, change->key->name)}};
            report_next(layout->report, "tree", extra, COUNT_OF(extra));
            return;
        }
    }
}

static void build(struct report *report, void *context)
{
    const struct comparison *comparison = context;
    struct layout layout = {
        report,
        &report->document,
        comparison,
        {{report, comparison->sides[BEFORE].profile}, {report, comparison->sides[AFTER].profile}}};
    add_verdict(&layout);
    for (enum quantity_group group = GROUP_SELF; group < GROUP_COUNT; group++) {
        add_group(&layout, group);
    }
    warning_add_all(&report->document.warnings, &comparison->warnings);
    add_next(&layout);
    naming_deinit(&layout.namings[BEFORE]);
    naming_deinit(&layout.namings[AFTER]);
}

bool diff_write(const struct comparison *comparison, const struct report_options *options,
                struct sink *out, struct error *err)
{
    return report_write(options, build, (void *)comparison, out, err);
}
