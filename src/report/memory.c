#include "report/memory.h"

#include <inttypes.h>

enum { MANY_ALLOCATIONS = 10000 }; // Tracing fewer takes about a millisecond.

void memory_lines_init(struct allocations *allocations, const struct selection *samples)
{
    struct query query = *samples->query;
    if (samples->parts.count == 1) {
        query.only_recording = samples->parts.items[0].run->recording + 1;
    }
    struct error passed_over = {0};
    if (!allocations_init(allocations, samples->profile, &query, &passed_over) ||
        !allocations->has[HEAP_TRACED]) {
        allocations->was_recorded = false;
    }
}

struct value memory_place(struct document *document, const struct allocation_site *site)
{
    const char *name = str_base_name(str_from(site->file)).chars;
    return value_text(site->line == 0 || name[0] == '\0'
                          ? name
                          : document_printf(document, "%s:%" PRIu32, name, site->line));
}

struct value memory_function(struct naming *naming, const struct allocations *allocations,
                             const struct allocation_site *site)
{
    if (site->label == NO_STACK_LABEL) {
        return value_shown_as((struct value){0}, "(unattributed)");
    }
    return value_shown_as(
        value_text(site->function),
        naming_shorten(naming, allocations->view.labels.items[site->label].full_name));
}

static void add_estimate_note(struct report *report, const struct allocations *allocations)
{
    const struct warning_list *warnings = &allocations->view.selection.warnings;
    for (size_t i = 0; i < warnings->all.count; i++) {
        const struct warning *warning = &warnings->all.items[i];
        if (strcmp(warning->code, "allocs_estimated") == 0) {
            warning_add(&report->document.warnings, warning->severity, warning->code, "%s",
                        warning->message);
        }
    }
}

enum { QUANTITY, COUNT, BYTES, WORDS, FUNCTION, PLACE };

static void add_top_site(struct naming *naming, const struct allocations *allocations,
                         const struct allocation_sites *sites, enum heap_measure measure,
                         struct value *values)
{
    CLEANUP(array_deinit) struct site_ranking ranking = {0};
    allocation_sites_rank(sites, measure, measure == HEAP_ALLOCATED, &ranking);
    struct document *document = &naming->report->document;
    if (ranking.count > 0) {
        values[WORDS].shown = document_printf(document, "%s, most by", values[WORDS].shown);
        values[FUNCTION] = memory_function(naming, allocations, ranking.items[0].site);
        values[PLACE] = memory_place(document, ranking.items[0].site);
    }
}

static struct value *add_line(struct document *document, struct section *table, const char *name,
                              struct heap_amount amount, const char *words)
{
    struct value *values = document_row(document, table, FOR_ALL)->values;
    values[QUANTITY] = value_text(name);
    values[COUNT] = value_count(document, amount.count);
    values[BYTES] = value_weight(document, amount.bytes, UNIT_BYTES);
    values[WORDS] = value_text(words);
    return values;
}

void memory_lines_add(struct report *report, const struct allocations *allocations)
{
    static const struct table_column columns[] = {
        {"quantity"},
        {"count"},
        {"bytes", "Bytes", COLUMN_NUMBER, 8},
        {NULL, "What", COLUMN_TEXT},
        {"function", "Function", COLUMN_CODE},
        {NULL, "Line", COLUMN_CODE},
    };
    if (!allocations->was_recorded || report->detail.is_terse) {
        return;
    }
    struct document *document = &report->document;
    CLEANUP(naming_deinit) struct naming naming = {report, allocations->view.selection.profile};
    struct section *table = document_table(
        document, "memory", allocations->is_estimate ? "MEMORY (estimated)" : "MEMORY", columns,
        COUNT_OF(columns));
    struct heap_amount all = allocations->total[HEAP_ALLOCATED];
    add_top_site(&naming, allocations, &allocations->sites, HEAP_ALLOCATED,
                 add_line(document, table, "allocated", all,
                          document_printf(document, "in %s",
                                          report_counted(report, all.count, "allocation", NULL))));
    if (allocations->track != NULL) {
        add_line(document, table, "peak", (struct heap_amount){UNKNOWN, allocations->peak_bytes},
                 document_printf(document, "live at the peak, at %s",
                                 unit_format_seconds(allocations->peak_ns).chars));
    }
    struct heap_amount leaked = allocations->total[HEAP_LEAKED];
    add_top_site(&naming, allocations, &allocations->leaks, HEAP_LEAKED,
                 add_line(document, table, "leaked", leaked, "never freed"));
    add_estimate_note(report, allocations);
    if (!allocations->is_estimate && all.count >= MANY_ALLOCATIONS) {
        warning_add(&document->warnings, SEVERITY_NOTE, "tracer_overhead",
                    "tracing allocations takes time, which is charged to the functions that "
                    "allocate; record without --allocs to judge speed");
    }
    report_next(report, "allocs", NULL, 0);
}

int64_t memory_chart(struct report *report, const struct allocations *allocations,
                     const struct buckets *buckets, int64_t *out)
{
    if (!allocations->was_recorded || allocations->track == NULL) {
        return 0;
    }
    heap_track_chart(allocations->track, buckets->start_ns, buckets->width_ns, buckets->count, out);
    int64_t most = 0;
    for (size_t i = 0; i < buckets->count; i++) {
        most = LARGER(most, out[i]);
    }
    document_fact(&report->document, "live_bytes",
                  value_integers(&report->document, out, buckets->count));
    add_estimate_note(report, allocations);
    return most;
}
