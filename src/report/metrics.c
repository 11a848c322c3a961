#include "report/metrics.h"

#include <inttypes.h>
#include <math.h>

#include "query/histogram.h"

// Every table starts with the same columns, and the two of series go on alike.
#define COHORT_COLUMNS                                                                             \
    {"version", "Version", COLUMN_CODE}, {"build", "Build", COLUMN_CODE},                          \
        {"device", "Device", COLUMN_CODE},                                                         \
    {                                                                                              \
        "system", "System", COLUMN_CODE                                                            \
    }

enum { COHORT_COLUMN_COUNT = 4 };

static const struct table_column version_columns[] = {
    COHORT_COLUMNS,
    {"payloads", "Payloads", COLUMN_NUMBER},
};

static const struct table_column histogram_columns[] = {
    {"name", "Name", COLUMN_CODE},
    {"category", "Category", COLUMN_CODE},
    COHORT_COLUMNS,
    {"previous_version"},
    {"kind"},
    {"count", "Count", COLUMN_NUMBER},
    {"p50_ns", "p50", COLUMN_NUMBER},
    {"p50_low_ns"},
    {"p50_high_ns"},
    {"p50_change", "Change", COLUMN_TEXT},
    {"p50_changed"},
    {"p95_ns", "p95", COLUMN_NUMBER},
    {"p95_low_ns"},
    {"p95_high_ns"},
    {"p95_change", "Change", COLUMN_TEXT},
    {"p95_changed"},
    {"p99_ns"},
    {"p99_low_ns"},
    {"p99_high_ns"},
    {"p99_change"},
    {"p99_changed"},
};

static const struct table_column figure_columns[] = {
    {"name", "Name", COLUMN_CODE},
    {"category"},
    COHORT_COLUMNS,
    {"previous_version"},
    {"signpost"},
    {"unit"},
    {"payloads", "Payloads", COLUMN_NUMBER},
    {"mean", "Mean", COLUMN_NUMBER},
    {"change", "Change", COLUMN_TEXT},
    {"changed"},
};

struct layout {
    struct report *report;
    struct document *document;
    const struct metric_set *set;
    size_t hidden_rows;
    bool has_noise;
    bool has_few_values;
};

static struct value *fill_cohort(const struct metric_set *set, const struct cohort *cohort,
                                 struct value *values)
{
    string_id ids[COHORT_COLUMN_COUNT] = {cohort->version, cohort->build, cohort->device,
                                          cohort->system};
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        *values++ = value_text(metric_set_text(set, ids[i]));
    }
    return values;
}

static bool is_same_quantity(const struct metric_series *a, const struct metric_series *b)
{
    return a->key.signpost.index == b->key.signpost.index &&
           a->key.category.index == b->key.category.index &&
           a->key.quantity.index == b->key.quantity.index;
}

/// The same quantity on the same device and system, in the last earlier version that has it.
static const struct metric_series *previous_of(const struct metric_set *set,
                                               const struct metric_series *series)
{
    if (series == set->series.items || !is_same_quantity(series, series - 1)) {
        return NULL;
    }
    const struct cohort *now = metric_series_cohort(set, series);
    const struct cohort *before = metric_series_cohort(set, series - 1);
    bool is_comparable = now->device.index == before->device.index &&
                         now->system.index == before->system.index &&
                         strcmp(metric_set_text(set, now->version), "unknown") != 0;
    return is_comparable ? series - 1 : NULL;
}

/// Fills the columns that both tables of series have, and returns the next.
static struct value *start_row(struct layout *layout, struct section *table,
                               const struct metric_series *series, enum audience audience,
                               struct value name)
{
    const struct metric_set *set = layout->set;
    const struct metric_series *previous = previous_of(set, series);
    struct value *values = document_row(layout->document, table, audience)->values;
    *values++ = name;
    *values++ = value_text(metric_set_text(set, series->key.category));
    values = fill_cohort(set, metric_series_cohort(set, series), values);
    if (previous != NULL) {
        *values = value_text(metric_set_text(set, metric_series_cohort(set, previous)->version));
    }
    return values + 1;
}

/// Fills the change, as a ratio, and whether it is more than noise.
static void fill_change(struct layout *layout, double before, double now, bool is_real,
                        struct value *values)
{
    double change = now == before ? 0 : before == 0 ? INFINITY : now / before - 1;
    const char *amount =
        isfinite(change) ? document_printf(layout->document, "%+.0f%%", change * 100) : "from 0";
    const char *shown =
        change == 0 ? "same"
                    : document_printf(layout->document, "%s%s", amount, is_real ? "" : " ~");
    values[0] = value_shown_as(value_real(layout->document, change, 2), shown);
    values[1] = value_bool(is_real);
    layout->has_noise |= change != 0 && !is_real;
}

/// Exact, because "1.23s-1.24s" would hide which bucket it is.
static const char *describe_bounds(struct document *document, struct bucket_bounds bounds)
{
    return document_printf(document, "%.9g-%.9gms", (double)bounds.low_ns / NS_PER_MS,
                           (double)bounds.high_ns / NS_PER_MS);
}

/// Returns the column after the five that it fills.
static struct value *fill_percentile(struct layout *layout, const struct metric_series *series,
                                     unsigned percent, struct value *values)
{
    struct document *document = layout->document;
    const struct metric_series *previous = previous_of(layout->set, series);
    struct bucket_bounds now;
    struct bucket_bounds before;
    if (!histogram_percentile(series, percent, &now)) {
        values[0].shown = "-";
        layout->has_few_values |= percent == 95;
        return values + 5;
    }
    values[0] =
        value_shown_as(value_integer(document, now.middle_ns), describe_bounds(document, now));
    values[1] = value_integer(document, now.low_ns);
    values[2] = value_integer(document, now.high_ns);
    if (previous != NULL && histogram_percentile(previous, percent, &before)) {
        bool had_noise = layout->has_noise;
        fill_change(layout, (double)before.middle_ns, (double)now.middle_ns,
                    histogram_percentiles_differ(previous, series, percent), values + 3);
        layout->has_noise = percent == 99 ? had_noise : layout->has_noise;
    }
    return values + 5;
}

static void add_histogram(struct layout *layout, struct section *table,
                          const struct metric_series *series)
{
    struct value *values = start_row(layout, table, series, FOR_ALL,
                                     value_text(metric_series_name(layout->set, series)));
    *values++ = value_text(series->key.signpost.index != 0 ? "signpost" : "app");
    *values++ = value_count(layout->document, series->count);
    values = fill_percentile(layout, series, 50, values);
    values = fill_percentile(layout, series, 95, values);
    fill_percentile(layout, series, 99, values);
}

static const char *describe_mean(struct document *document, double mean, enum figure_unit unit)
{
    int64_t whole = mean < 0x1p62 ? llround(mean) : INT64_C(1) << 62;
    switch (unit) {
    case FIGURE_NS:
        return document_printf(document, "%s", unit_format_duration(whole).chars);
    case FIGURE_BYTES:
        return value_weight(document, whole, UNIT_BYTES).shown;
    case FIGURE_NS_PER_S:
        return document_printf(document, "%.1fms/s", mean / NS_PER_MS);
    case FIGURE_NS_PER_H:
        return document_printf(document, "%.1fs/h", mean / NS_PER_S);
    default:
        return document_printf(document, "%.1f", mean);
    }
}

static void add_figure(struct layout *layout, struct section *table,
                       const struct metric_series *series)
{
    static const char *const units[] = {[FIGURE_NS] = "ns",
                                        [FIGURE_BYTES] = "bytes",
                                        [FIGURE_COUNT] = "count",
                                        [FIGURE_NS_PER_S] = "ns_per_s",
                                        [FIGURE_NS_PER_H] = "ns_per_hour"};
    struct document *document = layout->document;
    const char *signpost = metric_set_text(layout->set, series->key.signpost);
    struct value name = value_text(metric_set_text(layout->set, series->key.quantity));
    if (signpost[0] != '\0') {
        name.shown = document_printf(document, "%s %s", signpost, name.text);
    }
    struct value *values = start_row(layout, table, series, FOR_ALL, name);
    double mean = figure_mean(series);
    *values++ = value_text(signpost);
    *values++ = value_text(units[series->unit]);
    *values++ = value_count(document, series->count);
    *values++ =
        value_shown_as(value_real(document, mean, 0), describe_mean(document, mean, series->unit));
    const struct metric_series *previous = previous_of(layout->set, series);
    if (previous != NULL) {
        fill_change(layout, figure_mean(previous), mean, figure_means_differ(previous, series),
                    values);
    }
}

static bool has_room(struct layout *layout, const struct section *table)
{
    bool is_full = table->rows.count >= layout->report->detail.max_rows;
    layout->hidden_rows += is_full;
    return !is_full;
}

static struct section *add_grid(struct layout *layout, const char *key, const char *title,
                                const struct table_column *columns, size_t column_count)
{
    struct section *table = document_table(layout->document, key, title, columns, column_count);
    table->is_grid = true;
    return table;
}

static void add_header(struct layout *layout)
{
    const struct metric_set *set = layout->set;
    struct document *document = layout->document;
    for (size_t i = 0; i < set->warnings.all.count; i++) {
        ARRAY_PUSH(&document->warnings.all, set->warnings.all.items[i]);
    }
    document_line(document, "Payloads: %" PRId64 "%s", set->payload_count,
                  set->skipped_count == 0
                      ? ""
                      : document_printf(document, "  Skipped: %" PRId64, set->skipped_count));
    document_fact(document, "payloads", value_count(document, set->payload_count));
    document_fact(document, "skipped", value_count(document, set->skipped_count));
    document_fact(document, "unread", value_count(document, set->unread_count));
    document_fact(document, "diagnostics", value_count(document, set->diagnostic_count));
    struct section *table =
        add_grid(layout, "versions", "VERSIONS", version_columns, COUNT_OF(version_columns));
    for (size_t i = 0; i < set->cohorts.count; i++) {
        if (has_room(layout, table)) {
            struct value *values = document_row(document, table, FOR_ALL)->values;
            *fill_cohort(set, &set->cohorts.items[i].cohort, values) =
                value_count(document, set->cohorts.items[i].payload_count);
        }
    }
}

static void add_notes(struct layout *layout)
{
    struct warning_list *notes = &layout->document->warnings;
    if (layout->hidden_rows > 0) {
        warning_add(notes, SEVERITY_WARNING, "rows_left_out", "%zu more rows are not shown",
                    layout->hidden_rows);
    }
    if (layout->has_noise) {
        warning_add(notes, SEVERITY_NOTE, "noise",
                    "a change is from the version before; ~ marks one that chance or the width of "
                    "a bucket could explain");
    }
    if (layout->has_few_values) {
        warning_add(notes, SEVERITY_NOTE, "few_values", "p95 needs 20 values");
    }
    if (layout->set->diagnostic_count > 0) {
        warning_add(notes, SEVERITY_NOTE, "diagnostics",
                    "there are diagnostics too, in %s; `tracegist summary` reads their stacks",
                    report_counted(layout->report, layout->set->diagnostic_count, "payload", NULL));
    }
}

static void build(struct report *report, void *context)
{
    const struct metric_set *set = *(const struct metric_set *const *)context;
    struct layout layout = {report, &report->document, set};
    add_header(&layout);
    struct section *histograms =
        add_grid(&layout, "histograms", "DURATIONS (the bucket that holds each percentile)",
                 histogram_columns, COUNT_OF(histogram_columns));
    struct section *figures = add_grid(&layout, "figures", "FOR EACH PAYLOAD (about a day of use)",
                                       figure_columns, COUNT_OF(figure_columns));
    for (size_t i = 0; i < set->series.count; i++) {
        const struct metric_series *series = &set->series.items[i];
        if (series->is_histogram && has_room(&layout, histograms)) {
            add_histogram(&layout, histograms, series);
        } else if (!series->is_histogram && has_room(&layout, figures)) {
            add_figure(&layout, figures, series);
        }
    }
    add_notes(&layout);
}

bool metrics_write(const struct metric_set *set, const struct report_options *options,
                   struct sink *out, struct error *err)
{
    return report_write(options, build, (void *)&set, out, err);
}
