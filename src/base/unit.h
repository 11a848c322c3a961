// What a weight measures, and how quantities are written for people.
#pragma once

#include "base/attributes.h"
#include "base/str.h"

enum unit { UNIT_NS, UNIT_CYCLES, UNIT_EVENTS, UNIT_BYTES, UNIT_COUNT };

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

struct quantity_text {
    char chars[40];
};

/// The unit's name in JSON.
const char *unit_name(enum unit unit);
/// "306ms", "1.86G cycles", "12.5MB". Time is always in milliseconds, so that rows compare.
struct quantity_text unit_format_weight(int64_t weight, enum unit unit);
/// About three digits in the unit that suits: "1.83s", "402ms", "12.5us".
struct quantity_text unit_format_duration(int64_t ns);
/// "1.8s", with more decimals for what is shorter than half a second.
struct quantity_text unit_format_seconds(int64_t ns);
/// Seconds with every digit that is needed to read the same value back: "1.25s".
struct quantity_text unit_format_time(int64_t ns);
/// Reads "1.2s", "300 ms" and the like, from ns to h. A bare number is taken for seconds.
MUST_USE bool unit_parse_duration(struct str text, int64_t *ns);
