// Reads one metric payload into a list, which is merged only once all of it proved sound.
#pragma once

#include "format/metrickit/payloads.h"
#include "format/metrickit/quantity.h"

/// A bucket of a histogram, or a figure. Its strings are the payload's.
struct reading {
    struct str signpost;
    struct str category;
    const char *quantity;
    enum figure_unit unit;
    bool is_histogram;
    struct histogram_bucket bucket;
    int64_t value;
    int64_t weight;
};

/// Set `reader`, which says where payloads come from, and zero the rest.
struct payload_parser {
    const struct payload_reader *reader;
    ARRAY(struct reading) readings;
    struct fault_list unread;

    struct json_object *payload;
    struct number_style style;
    bool has_sought_mark;
};

bool metric_payload_detect(const struct json_object *payload);
/// Replaces `readings`. A quantity in doubt goes into `unread`; damage is an error.
MUST_USE bool metric_payload_parse(struct payload_parser *parser, struct json_object *payload,
                                   struct error *err);
void payload_parser_deinit(struct payload_parser *parser);
