#include "format/metrickit/metric_payload.h"

#include "base/unit.h"

#define HISTOGRAM_PREFIX "histogrammed"

struct field {
    const char *group;
    const char *key;
    const char *quantity;
    enum figure_unit unit;
};

static const struct field figures[] = {
    {"applicationTimeMetrics", "cumulativeForegroundTime", "foreground_time", FIGURE_NS},
    {"applicationTimeMetrics", "cumulativeBackgroundTime", "background_time", FIGURE_NS},
    {"applicationTimeMetrics", "cumulativeBackgroundAudioTime", "background_audio_time", FIGURE_NS},
    {"applicationTimeMetrics", "cumulativeBackgroundLocationTime", "location_in_background",
     FIGURE_NS},
    {"cpuMetrics", "cumulativeCPUTime", "cpu_time", FIGURE_NS},
    {"gpuMetrics", "cumulativeGPUTime", "gpu_time", FIGURE_NS},
    {"memoryMetrics", "peakMemoryUsage", "memory_peak", FIGURE_BYTES},
    {"memoryMetrics", "averageSuspendedMemory", "memory_suspended", FIGURE_BYTES},
    {"diskIOMetrics", "cumulativeLogicalWrites", "disk_writes", FIGURE_BYTES},
    {"animationMetrics", "scrollHitchTimeRatio", "hitches_scrolling", FIGURE_NS_PER_S},
    {"animationMetrics", "hitchTimeRatio", "hitches", FIGURE_NS_PER_S},
    {"networkTransferMetrics", "cumulativeWifiDownload", "network_wifi_down", FIGURE_BYTES},
    {"networkTransferMetrics", "cumulativeWifiUpload", "network_wifi_up", FIGURE_BYTES},
    {"networkTransferMetrics", "cumulativeCellularDownload", "network_cellular_down", FIGURE_BYTES},
    {"networkTransferMetrics", "cumulativeCellularUpload", "network_cellular_up", FIGURE_BYTES},
    {"locationActivityMetrics", "cumulativeBestAccuracyForNavigationTime", "location_navigation",
     FIGURE_NS},
    {"locationActivityMetrics", "cumulativeBestAccuracyTime", "location_best", FIGURE_NS},
    {"locationActivityMetrics", "cumulativeNearestTenMetersAccuracyTime", "location_10m",
     FIGURE_NS},
    {"locationActivityMetrics", "cumulativeHundredMetersAccuracyTime", "location_100m", FIGURE_NS},
    {"locationActivityMetrics", "cumulativeKilometerAccuracyTime", "location_1000m", FIGURE_NS},
    {"locationActivityMetrics", "cumulativeThreeKilometersAccuracyTime", "location_3000m",
     FIGURE_NS},
};

static const struct field signpost_figures[] = {
    {NULL, "signpostCumulativeCPUTime", "cpu_time", FIGURE_NS},
    {NULL, "signpostAverageMemory", "memory", FIGURE_BYTES},
    {NULL, "signpostCumulativeLogicalWrites", "disk_writes", FIGURE_BYTES},
    {NULL, "signpostCumulativeHitchTimeRatio", "hitches", FIGURE_NS_PER_S},
};

/// By how their keys go on after the prefix. Some systems end a key with "Key", and others do not.
static const struct field histograms[] = {
    {"applicationLaunchMetrics", "TimeToFirstDraw", "launch"},
    {"applicationLaunchMetrics", "OptimizedTimeToFirstDraw", "launch_prewarmed"},
    {"applicationLaunchMetrics", "ExtendedLaunch", "launch_extended"},
    {"applicationLaunchMetrics", "ResumeTime", "resume"},
    {"applicationLaunchMetrics", "ApplicationResumeTime", "resume"},
    {"applicationResponsivenessMetrics", "AppHangTime", "hang"},
    {"applicationResponsivenessMetrics", "ApplicationHangTime", "hang"},
};

/// Steps through an array or through the values of an object. Start with a zeroed value.
struct items {
    struct json_member member;
    size_t index;
};

static bool next_item(const struct json_object *container, struct items *items)
{
    if (json_is_array(container)) {
        items->member.value = json_at(container, items->index);
        return items->index++ < json_count(container);
    }
    return json_next_member(container, &items->member);
}

/// The decimal mark that the payload's quantities prove, or 0 if they do not, or disagree.
static char seek_decimal_mark(struct json_object *payload)
{
    CLEANUP(array_deinit) ARRAY(struct json_member) waiting = {0};
    ARRAY_PUSH(&waiting, (struct json_member){.value = payload});
    bool has_point = false;
    bool has_comma = false;
    while (waiting.count > 0) {
        struct json_object *value = waiting.items[--waiting.count].value;
        char mark = quantity_decimal_mark(json_text(value));
        has_point |= mark == '.';
        has_comma |= mark == ',';
        for (struct items items = {0}; next_item(value, &items);) {
            ARRAY_PUSH(&waiting, items.member);
        }
    }
    return (char)(has_point == has_comma ? 0 : has_point ? '.' : ',');
}

static bool read_quantity(struct payload_parser *parser, struct json_object *json,
                          enum figure_unit unit, int64_t *value)
{
    if (parser->style.decimal_mark == 0 && !parser->has_sought_mark) {
        parser->style.decimal_mark = seek_decimal_mark(parser->payload);
        parser->has_sought_mark = true;
    }
    struct error err;
    if (quantity_parse(json_text(json), unit, parser->style, value, &err)) {
        return true;
    }
    fault_add(&parser->unread, parser->reader->file, parser->reader->line, err.message);
    return false;
}

static bool read_count(const struct json_object *json, const char *key, int64_t *count,
                       struct error *err)
{
    uint64_t number = 0;
    bool is_count = json_get_unsigned(json, key, &number) && number <= UINT32_MAX;
    *count = (int64_t)number;
    return is_count || error_set(err, ERROR_INPUT, "a %s is missing, or is not a count", key);
}

/// A histogram with a bound in doubt is left out whole: without one bucket its percentiles move.
static bool read_histogram(struct payload_parser *parser, const struct json_object *histogram,
                           struct reading reading, struct error *err)
{
    const struct json_object *buckets = json_get(histogram, "histogramValue");
    if ((histogram != NULL && !json_is_object(histogram)) ||
        (buckets != NULL && !json_is_object(buckets) && !json_is_array(buckets))) {
        return error_set(err, ERROR_INPUT, "a histogram has no buckets in histogramValue");
    }
    size_t count_before = parser->readings.count;
    struct histogram_bucket *bucket = &reading.bucket;
    reading.is_histogram = true;
    for (struct items items = {0}; next_item(buckets, &items);) {
        struct json_object *start = json_get(items.member.value, "bucketStart");
        struct json_object *end = json_get(items.member.value, "bucketEnd");
        if (start == NULL || end == NULL) {
            return error_set(err, ERROR_INPUT, "a bucket lacks its bucketStart or bucketEnd");
        }
        if (!read_count(items.member.value, "bucketCount", &bucket->count, err)) {
            return false;
        }
        if (!read_quantity(parser, start, FIGURE_NS, &bucket->start_ns) ||
            !read_quantity(parser, end, FIGURE_NS, &bucket->end_ns)) {
            parser->readings.count = count_before;
            return true;
        }
        if (bucket->end_ns < bucket->start_ns) {
            return error_set(err, ERROR_INPUT, "a bucket ends before it starts");
        }
        if (bucket->count > 0) {
            ARRAY_PUSH(&parser->readings, reading);
        }
    }
    return true;
}

/// An average comes with its sample count. Without samples, its value is 0 and means nothing.
static void read_figure(struct payload_parser *parser, const struct json_object *group,
                        const struct field *field, struct reading reading)
{
    struct json_object *json = json_get(group, field->key);
    uint64_t samples = 0;
    if (json_is_object(json)) {
        bool is_empty = json_get_unsigned(json, "sampleCount", &samples) && samples == 0;
        json = is_empty ? NULL : json_get(json, "averageValue");
    }
    reading.quantity = field->quantity;
    reading.unit = field->unit;
    reading.weight = 1;
    if (json != NULL && read_quantity(parser, json, field->unit, &reading.value)) {
        ARRAY_PUSH(&parser->readings, reading);
    }
}

static bool read_signpost(struct payload_parser *parser, const struct json_object *json,
                          struct error *err)
{
    struct reading reading = {json_text(json_get(json, "signpostName")),
                              json_text(json_get(json, "signpostCategory")), "duration"};
    if (reading.signpost.length == 0) {
        return error_set(err, ERROR_INPUT, "a signpost has no signpostName");
    }
    const struct json_object *data = json_get(json, "signpostIntervalData");
    for (size_t i = 0; i < COUNT_OF(signpost_figures); i++) {
        read_figure(parser, data, &signpost_figures[i], reading);
    }
    if (!read_histogram(parser, json_get(data, HISTOGRAM_PREFIX "SignpostDurations"), reading,
                        err)) {
        return false;
    }
    if (json_get(json, "totalSignpostCount") == NULL) {
        return true;
    }
    reading.quantity = "count";
    reading.unit = FIGURE_COUNT;
    reading.weight = 1;
    ARRAY_PUSH(&parser->readings, reading);
    return read_count(json, "totalSignpostCount", &ARRAY_LAST(&parser->readings).value, err);
}

static bool read_system_histograms(struct payload_parser *parser, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(histograms); i++) {
        const struct json_object *group = json_get(parser->payload, histograms[i].group);
        struct reading reading = {STR(""), STR(""), histograms[i].quantity};
        for (struct json_member member = {0}; json_next_member(group, &member);) {
            struct str key = str_from(member.key);
            if (str_take_prefix(&key, HISTOGRAM_PREFIX) &&
                str_starts_with(key, histograms[i].key) &&
                !read_histogram(parser, member.value, reading, err)) {
                return false;
            }
        }
    }
    return true;
}

/// Each hang counts as the middle of its bucket. A payload that has the group but no hang counts
/// too, as time without any.
static void add_hang_rate(struct payload_parser *parser)
{
    struct reading rate = {STR(""), STR(""), "hang_rate", FIGURE_NS_PER_H};
    wide_sum hung_ns = 0;
    for (size_t i = 0; i < parser->readings.count; i++) {
        const struct reading *reading = &parser->readings.items[i];
        const struct histogram_bucket *bucket = &reading->bucket;
        if (strcmp(reading->quantity, "hang") == 0) {
            hung_ns += ((wide_sum)bucket->start_ns + bucket->end_ns) / 2 * bucket->count;
        } else if (strcmp(reading->quantity, "foreground_time") == 0) {
            rate.weight = reading->value;
        }
    }
    rate.value = (int64_t)SMALLER(hung_ns, INT64_MAX);
    if (rate.weight > 0 && json_get(parser->payload, "applicationResponsivenessMetrics") != NULL) {
        ARRAY_PUSH(&parser->readings, rate);
    }
}

bool metric_payload_detect(const struct json_object *payload)
{
    for (struct json_member member = {0}; json_next_member(payload, &member);) {
        if (str_ends_with(str_from(member.key), "Metrics")) {
            return true;
        }
    }
    return json_get(payload, "appVersion") != NULL && json_get(payload, "metaData") != NULL;
}

bool metric_payload_parse(struct payload_parser *parser, struct json_object *payload,
                          struct error *err)
{
    parser->payload = payload;
    parser->readings.count = 0;
    parser->has_sought_mark = false;
    parser->style =
        number_style_of_region(json_text(json_get(json_get(payload, "metaData"), "regionFormat")));
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        read_figure(parser, json_get(payload, figures[i].group), &figures[i],
                    (struct reading){STR(""), STR("")});
    }
    int64_t unread_before = parser->unread.count;
    if (!read_system_histograms(parser, err)) {
        return false;
    }
    if (parser->unread.count == unread_before) {
        add_hang_rate(parser);
    }
    const struct json_object *signposts = json_get(payload, "signpostMetrics");
    if (signposts != NULL && !json_is_array(signposts)) {
        return error_set(err, ERROR_INPUT, "signpostMetrics is not an array");
    }
    for (size_t i = 0; i < json_count(signposts); i++) {
        if (!read_signpost(parser, json_at(signposts, i), err)) {
            return false;
        }
    }
    return true;
}

void payload_parser_deinit(struct payload_parser *parser)
{
    array_deinit(&parser->readings);
    fault_list_deinit(&parser->unread);
}
