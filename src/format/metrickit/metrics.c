#include "format/metrickit/metrics.h"

#include "base/unit.h"
#include "format/metrickit/call_stacks.h"
#include "format/metrickit/metric_payload.h"
#include "os/file.h"

struct merger {
    struct payload_reader reader;
    struct payload_parser parser;
    struct diagnostic_list diagnostics;
    struct metric_set *set;
    unsigned splits;
};

static void merger_deinit(struct merger *merger)
{
    payload_reader_deinit(&merger->reader);
    payload_parser_deinit(&merger->parser);
    array_deinit(&merger->diagnostics);
}

bool metrics_detect_head(struct str head)
{
    static const char *const keys[] = {"\"appVersion\"", "\"metaData\"", "\"signpostMetrics\"",
                                       NULL};
    return str_contains(head, "Metrics\"") && str_contains_any(head, keys) &&
           !str_starts_with(str_trim(head), "<");
}

bool metrics_detect(const char *path)
{
    enum file_kind kind = strcmp(path, "-") == 0 ? FILE_OTHER : file_kind_of(path);
    CLEANUP(source_deinit) struct source source = {0};
    struct error ignored;
    return (kind == FILE_REGULAR || kind == FILE_FOLDER) &&
           source_init(&source, path, (struct progress){0}, &ignored) &&
           payloads_detect(&source, metrics_detect_head);
}

static string_id intern_fact(struct metric_set *set, struct json_object *fact)
{
    struct str text = json_text(fact);
    return string_table_intern(&set->strings, text.length > 0 ? text : STR("unknown"));
}

/// A system is "iPhone OS 17.4 (21E219)". Its build would only scatter the figures.
static string_id intern_system(struct metric_set *set, struct json_object *fact)
{
    struct str text = json_text(fact);
    size_t build = str_find(text, STR(" ("));
    return build == STR_NOT_FOUND || build == 0
               ? intern_fact(set, fact)
               : string_table_intern(&set->strings, str_head(text, build));
}

static uint32_t find_cohort(struct merger *merger, const struct json_object *payload)
{
    struct metric_set *set = merger->set;
    const struct json_object *facts = json_get(payload, "metaData");
    struct json_object *version = json_get(payload, "appVersion");
    struct cohort cohort = {
        intern_fact(set, version != NULL ? version : json_get(facts, "appVersion"))};
    if ((merger->splits & SPLIT_BUILD) != 0) {
        cohort.build = intern_fact(set, json_get(facts, "appBuildVersion"));
    }
    if ((merger->splits & SPLIT_DEVICE) != 0) {
        cohort.device = intern_fact(set, json_get(facts, "deviceType"));
    }
    if ((merger->splits & SPLIT_SYSTEM) != 0) {
        cohort.system = intern_system(set, json_get(facts, "osVersion"));
    }
    return metric_set_intern_cohort(set, cohort);
}

static void merge_reading(struct metric_set *set, uint32_t cohort, const struct reading *reading)
{
    struct series_key key = {cohort};
    key.signpost = string_table_intern(&set->strings, reading->signpost);
    key.category = string_table_intern(&set->strings, reading->category);
    key.quantity = string_table_intern(&set->strings, str_from(reading->quantity));
    struct metric_series *series = metric_set_intern_series(set, key);
    series->is_histogram = reading->is_histogram;
    series->unit = reading->unit;
    if (reading->is_histogram) {
        metric_series_add_bucket(series, reading->bucket);
        return;
    }
    double value = (double)reading->value / (double)reading->weight *
                   (reading->unit == FIGURE_NS_PER_H ? 3600.0 * NS_PER_S : 1);
    series->count++;
    series->sum += reading->value;
    series->weight += reading->weight;
    series->squares += value * value;
}

static bool take_payload(struct payload_reader *reader, struct json_object *payload,
                         struct error *err)
{
    struct merger *merger = reader->context;
    struct metric_set *set = merger->set;
    if (!metric_payload_detect(payload)) {
        diagnostics_list(payload, &merger->diagnostics);
        set->diagnostic_count += merger->diagnostics.count > 0;
        return merger->diagnostics.count > 0 ||
               error_set(err, ERROR_INPUT, "it is JSON, but no MetricKit payload");
    }
    if (!metric_payload_parse(&merger->parser, payload, err)) {
        return false;
    }
    uint32_t cohort = find_cohort(merger, payload);
    set->cohorts.items[cohort].payload_count++;
    set->payload_count++;
    for (size_t i = 0; i < merger->parser.readings.count; i++) {
        merge_reading(set, cohort, &merger->parser.readings.items[i]);
    }
    return true;
}

static void merger_init(struct merger *merger, unsigned splits, struct progress progress,
                        struct metric_set *set)
{
    *merger = (struct merger){.reader = {take_payload, merger, progress},
                              .parser = {&merger->reader, .unread.one_for_each_cause = true},
                              .set = set,
                              .splits = splits};
}

static bool finish(struct merger *merger, const char *name, struct error *err)
{
    struct metric_set *set = merger->set;
    if (set->payload_count == 0 && set->diagnostic_count > 0) {
        return error_set(err, ERROR_INPUT,
                         "%s: it holds diagnostics, not metrics; read them with `tracegist "
                         "summary`, `tree` or `symbolicate`",
                         name);
    }
    if (set->payload_count == 0) {
        payloads_explain_none(&merger->reader, "metric payload", err);
        return error_wrap(err, "%s", name);
    }
    set->skipped_count = merger->reader.skipped.count;
    set->unread_count = merger->parser.unread.count;
    payloads_warn(&merger->reader, &set->warnings);
    faults_warn(&merger->parser.unread, "unknown_unit", "that figure or histogram is left out",
                &set->warnings);
    metric_set_finish(set);
    return true;
}

bool metrics_load(struct text_list paths, unsigned splits, struct progress progress,
                  struct metric_set *set, struct error *err)
{
    CLEANUP(merger_deinit) struct merger merger;
    merger_init(&merger, splits, progress, set);
    for (size_t i = 0; i < paths.count; i++) {
        CLEANUP(source_deinit) struct source source = {0};
        if (!source_init(&source, paths.items[i], progress, err)) {
            return error_wrap(err, "%s", source.name);
        }
        if (!payloads_read(&merger.reader, &source, err)) {
            return false;
        }
    }
    return finish(&merger, paths.count == 1 ? paths.items[0] : "the input", err);
}

bool metrics_load_source(struct source *source, unsigned splits, struct metric_set *set,
                         struct error *err)
{
    CLEANUP(merger_deinit) struct merger merger;
    merger_init(&merger, splits, (struct progress){0}, set);
    return payloads_read(&merger.reader, source, err) && finish(&merger, source->name, err);
}
