#include "base/unit.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/number.h"

const char *unit_name(enum unit unit)
{
    static const char *const names[] = {"ns", "cycles", "events", "bytes", "count"};
    return names[unit];
}

/// Writes three digits of `value`, in the first of `suffixes` (each 1,000 times the last) that
/// fits.
static struct quantity_text scale(int64_t value, const char *const *suffixes, size_t count,
                                  const char *tail)
{
    double scaled = (double)value;
    size_t step = 0;
    for (; scaled >= 999.5 && step + 1 < count; step++) {
        scaled /= 1000;
    }
    int decimals = step == 0 ? 0 : (scaled < 9.995) + (scaled < 99.95);
    struct quantity_text text;
    snprintf(text.chars, sizeof text.chars, "%.*f%s%s", decimals, scaled, suffixes[step], tail);
    return text;
}

struct quantity_text unit_format_weight(int64_t weight, enum unit unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T"};
    struct quantity_text text;
    if (unit == UNIT_NS) {
        int decimals = weight % NS_PER_MS == 0 || weight >= 10 * NS_PER_MS ? 0 : 1;
        snprintf(text.chars, sizeof text.chars, "%.*fms",
                 decimals != 0 && weight < NS_PER_MS ? 3 : decimals, (double)weight / NS_PER_MS);
    } else if (unit == UNIT_COUNT) {
        snprintf(text.chars, sizeof text.chars, "%" PRId64, weight);
    } else {
        static const char *const tails[] = {
            [UNIT_CYCLES] = " cycles", [UNIT_EVENTS] = " events", [UNIT_BYTES] = "B"};
        text = scale(weight, prefixes, COUNT_OF(prefixes), tails[unit]);
    }
    return text;
}

struct quantity_text unit_format_duration(int64_t ns)
{
    static const char *const suffixes[] = {"ns", "us", "ms", "s"};
    return scale(ns, suffixes, COUNT_OF(suffixes), "");
}

struct quantity_text unit_format_seconds(int64_t ns)
{
    int decimals = 1 + (ns < 500 * NS_PER_MS) + (ns < 50 * NS_PER_MS);
    struct quantity_text text;
    snprintf(text.chars, sizeof text.chars, "%.*fs", decimals, (double)ns / NS_PER_S);
    return text;
}

struct quantity_text unit_format_time(int64_t ns)
{
    struct quantity_text text;
    int length = snprintf(text.chars, sizeof text.chars, "%" PRId64 ".%09" PRId64, ns / NS_PER_S,
                          ns % NS_PER_S);
    while (text.chars[length - 1] == '0') {
        length--;
    }
    length -= text.chars[length - 1] == '.';
    text.chars[length] = 's';
    text.chars[length + 1] = '\0';
    return text;
}

bool unit_parse_duration(struct str text, int64_t *ns)
{
    static const struct {
        const char *suffix;
        int64_t ns;
    } units[] = {{"ns", 1},
                 {"us", NS_PER_US},
                 {"\xC2\xB5s", NS_PER_US},
                 {"\xCE\xBCs", NS_PER_US},
                 {"ms", NS_PER_MS},
                 {"s", NS_PER_S},
                 {"min", 60 * NS_PER_S},
                 {"m", 60 * NS_PER_S},
                 {"h", 3600 * NS_PER_S},
                 {"", NS_PER_S}};
    size_t i = 0;
    while (!str_take_suffix(&text, units[i].suffix)) {
        i++;
    }
    return number_parse_scaled(str_trim(text), units[i].ns, ns);
}
