#include "format/text/perf_line.h"

#include "base/number.h"
#include "profile/profile.h"

/// The kernel keeps 15 bytes of a command's name, so it has no more words than this.
enum { MOST_COMMAND_WORDS = 8 };

static bool parse_id(struct str text, int64_t *id)
{
    uint64_t number = 0;
    bool is_number = number_parse_decimal(text, &number) && number <= UINT32_MAX;
    *id = is_number ? (int64_t)number : UNKNOWN;
    return is_number || str_is(text, "-1");
}

/// Reads all that follows the command.
static bool parse_fields(struct str text, bool needs_time, struct perf_header *header)
{
    *header = (struct perf_header){
        .pid = UNKNOWN, .core = UNKNOWN, .time_ns = UNKNOWN, .period = UNKNOWN};
    struct str word = str_take_word(&text);
    if ((str_contains(word, "/") && !parse_id(str_take_until(&word, '/'), &header->pid)) ||
        !parse_id(word, &header->tid)) {
        return false;
    }
    word = str_take_word(&text);
    if (str_take_prefix(&word, "[")) {
        if (!str_take_suffix(&word, "]") || !parse_id(word, &header->core)) {
            return false;
        }
        word = str_take_word(&text);
    }
    if (needs_time) {
        if (!str_take_suffix(&word, ":") || !str_contains(word, ".") ||
            !number_parse_scaled(word, NS_PER_S, &header->time_ns)) {
            return false;
        }
        header->rest = text;
        word = str_take_word(&text);
    }
    uint64_t period = 0;
    struct str next = text;
    next = str_take_word(&next);
    // Without an event after it, a number is the period only if no symbol follows.
    if ((next.length == 0 || str_ends_with(next, ":")) && number_parse_decimal(word, &period) &&
        period <= INT64_MAX) {
        header->period = (int64_t)period;
        header->rest = text;
        word = str_take_word(&text);
    }
    if (str_take_suffix(&word, ":") || str_starts_with(word, "PERF_RECORD_")) {
        header->event = word;
        header->rest = text;
    }
    return needs_time || header->event.length > 0;
}

static bool find_fields(struct str line, bool needs_time, struct perf_header *header)
{
    struct str rest = line;
    for (size_t words = 0; words <= MOST_COMMAND_WORDS && rest.length > 0; words++) {
        if ((words > 0 || needs_time) && parse_fields(rest, needs_time, header)) {
            header->command = str_trim(str_head(line, line.length - rest.length));
            return true;
        }
        str_take_word(&rest);
    }
    return false;
}

bool perf_parse_header(struct str line, struct perf_header *header)
{
    return !str_starts_with(line, "\t") &&
           (find_fields(line, true, header) || find_fields(line, false, header));
}

/// Where the object's name opens. Both it and the symbol can hold brackets.
static size_t find_object(struct str text)
{
    if (!str_ends_with(text, ")")) {
        return STR_NOT_FOUND;
    }
    size_t path = str_find_last(text, STR(" (/"));
    return path != STR_NOT_FOUND ? path : str_find_last(text, STR(" ("));
}

bool perf_parse_frame(struct str line, struct perf_frame *frame)
{
    *frame = (struct perf_frame){.object = STR("")};
    if (!number_parse_hex(str_take_word(&line), &frame->address)) {
        return false;
    }
    frame->is_inlined = str_take_suffix(&line, " (inlined)");
    size_t open = frame->is_inlined ? STR_NOT_FOUND : find_object(line);
    if (open != STR_NOT_FOUND) {
        frame->object = str_skip(str_head(line, line.length - 1), open + 2);
        str_take_suffix(&frame->object, " (deleted)");
    }
    struct str symbol = str_trim(str_head(line, open));
    symbol = str_head(symbol, str_find_last(symbol, STR("+0x")));
    frame->symbol = str_is(symbol, "[unknown]") ? STR("") : symbol;
    return true;
}
