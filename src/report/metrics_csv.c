#include <inttypes.h>

#include "base/utf8.h"
#include "report/metrics.h"

/// RFC 4180. An apostrophe keeps a spreadsheet from running a cell that starts like a formula.
static void append_cell(struct buffer *out, const char *text)
{
    CLEANUP(buffer_deinit) struct buffer cell = {0};
    buffer_append_text(&cell, text[0] != '\0' && strchr("=+-@", text[0]) != NULL ? "'" : "");
    utf8_append_printable(&cell, str_from(text));
    const char *quote = strpbrk(buffer_text(&cell), "\",'") != NULL ? "\"" : "";
    buffer_append_text(out, quote);
    for (size_t i = 0; i < cell.length; i++) {
        buffer_append_repeated(out, cell.chars[i], cell.chars[i] == '"' ? 2 : 1);
    }
    buffer_printf(out, "%s,", quote);
}

void metrics_write_csv(const struct metric_set *set, struct sink *out)
{
    buffer_append_text(&out->pending, "version,build,device,system,kind,category,name,"
                                      "bucket_start_ns,bucket_end_ns,count\n");
    for (size_t i = 0; i < set->series.count; i++) {
        const struct metric_series *series = &set->series.items[i];
        const struct cohort *cohort = metric_series_cohort(set, series);
        const char *cells[] = {metric_set_text(set, cohort->version),
                               metric_set_text(set, cohort->build),
                               metric_set_text(set, cohort->device),
                               metric_set_text(set, cohort->system),
                               series->key.signpost.index != 0 ? "signpost" : "app",
                               metric_set_text(set, series->key.category),
                               metric_series_name(set, series)};
        for (size_t j = 0; j < series->buckets.count; j++) {
            const struct histogram_bucket *bucket = &series->buckets.items[j];
            for (size_t k = 0; k < COUNT_OF(cells); k++) {
                append_cell(&out->pending, cells[k]);
            }
            buffer_printf(&out->pending, "%" PRId64 ",%" PRId64 ",%" PRId64 "\n", bucket->start_ns,
                          bucket->end_ns, bucket->count);
            sink_drain(out);
        }
    }
}
