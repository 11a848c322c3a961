// Payloads, as metrics and as diagnostics. Buckets add up, and a percentile lies within its bounds.
#include "format/metrickit/diagnostics.h"
#include "format/metrickit/metrics.h"
#include "fuzz_importer.h"
#include "query/histogram.h"
#include "report/metrics.h"

static void check_histogram(const struct metric_series *series)
{
    int64_t count = 0;
    for (size_t i = 0; i < series->buckets.count; i++) {
        count += series->buckets.items[i].count;
    }
    struct bucket_bounds median;
    struct bucket_bounds most;
    assert(count == series->count && histogram_percentile(series, 50, &median) &&
           histogram_percentile(series, 100, &most));
    assert(0 <= median.low_ns && median.low_ns <= median.middle_ns &&
           median.middle_ns <= median.high_ns && median.high_ns <= most.high_ns);
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose the name
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err = {0};
    struct str bytes = {(const char *)data, size};
    CLEANUP(source_deinit)
    struct source source = {"fuzz", .head = bytes, .stream = stream_create_memory(bytes, NULL)};
    CLEANUP(metric_set_deinit) struct metric_set set = {0};
    if (metrics_load_source(&source, (unsigned)size & SPLIT_DEVICE, &set, &err)) {
        for (size_t i = 0; i < set.series.count; i++) {
            if (set.series.items[i].is_histogram) {
                check_histogram(&set.series.items[i]);
                size_t matches = 0;
                const char *name = metric_series_name(&set, &set.series.items[i]);
                assert(histogram_find_newest(&set, name, &matches)->key.cohort >=
                           set.series.items[i].key.cohort &&
                       matches > 0);
            }
        }
        CLEANUP(sink_deinit) struct sink out = {0};
        metrics_write_csv(&set, &out);
        assert(metrics_write(&set, &(struct report_options){"metrics"}, &out, &err));
    } else {
        assert(err.kind == ERROR_INPUT && err.message[0] != '\0');
    }
    return fuzz_importer(&metrickit_importer, data, size);
}
