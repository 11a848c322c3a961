// Choosing spans of time: --start, --end and --during.
#include "query/select_steps.h"

static int compare_spans(const void *left, const void *right)
{
    const struct span *a = left;
    const struct span *b = right;
    return COMPARE(a->start_ns, b->start_ns);
}

/// Sorts the spans, cuts them to `bounds` and joins those that overlap.
static void normalize(struct span_list *spans, struct span bounds)
{
    ARRAY_SORT(spans, compare_spans);
    size_t count = 0;
    for (size_t i = 0; i < spans->count; i++) {
        struct span span = {LARGER(spans->items[i].start_ns, bounds.start_ns),
                            SMALLER(spans->items[i].end_ns, bounds.end_ns)};
        if (span.start_ns >= span.end_ns) {
            continue;
        }
        if (count > 0 && span.start_ns <= spans->items[count - 1].end_ns) {
            spans->items[count - 1].end_ns = LARGER(spans->items[count - 1].end_ns, span.end_ns);
        } else {
            spans->items[count++] = span;
        }
    }
    spans->count = count;
}

static bool is_named(const struct interval *interval, struct str name)
{
    return (interval->kind == INTERVAL_HANG && str_is(name, "hang")) ||
           (interval->kind == INTERVAL_HITCH && str_is(name, "hitch"));
}

static bool add_named_spans(struct selection *selection, struct error *err)
{
    const struct profile *profile = selection->profile;
    struct str name = str_from(selection->query->during);
    bool only_slowest = str_take_suffix(&name, ":slowest");
    struct part *slowest_part = NULL;
    struct span slowest = {0};
    for (size_t i = 0; i < selection->parts.count; i++) {
        struct part *part = &selection->parts.items[i];
        for (size_t j = 0; j < profile->intervals.count; j++) {
            const struct interval *interval = &profile->intervals.items[j];
            struct span span = {interval->start_ns, interval->end_ns};
            if (profile->runs.items[interval->run].recording != part->run->recording ||
                !is_named(interval, name)) {
                continue;
            }
            if (slowest_part == NULL ||
                span.end_ns - span.start_ns > slowest.end_ns - slowest.start_ns) {
                slowest_part = part;
                slowest = span;
            }
            if (!only_slowest) {
                ARRAY_PUSH(&part->spans, span);
            }
        }
    }
    if (slowest_part == NULL) {
        return error_set(err, ERROR_USAGE,
                         "--during %s matches nothing in this run. It takes hang or hitch, which "
                         "need the table potential-hangs or hitches beside the samples; --start "
                         "and --end select any other window",
                         selection->query->during);
    }
    if (only_slowest) {
        ARRAY_PUSH(&slowest_part->spans, slowest);
    }
    return true;
}

static bool check_bounds(const struct selection *selection, struct span bounds, struct error *err)
{
    if (!selection->has_times) {
        return error_set(err, ERROR_USAGE,
                         "this profile has no times, so --start, --end and --during cannot apply; "
                         "leave them out, or use a trace, an export or a recording");
    }
    if (bounds.start_ns >= bounds.end_ns) {
        return error_set(err, ERROR_USAGE, "--end %s must be later than the start, %s",
                         unit_format_time(bounds.end_ns).chars,
                         unit_format_time(bounds.start_ns).chars);
    }
    int64_t longest_ns = 0;
    for (size_t i = 0; i < selection->parts.count; i++) {
        longest_ns = LARGER(longest_ns, selection->parts.items[i].length_ns);
    }
    return bounds.start_ns <= longest_ns ||
           error_set(err, ERROR_USAGE,
                     "--start %s lies outside the run; choose a window between 0s and %s",
                     unit_format_time(bounds.start_ns).chars, unit_format_time(longest_ns).chars);
}

bool select_windows(struct selection *selection, struct error *err)
{
    const struct query *query = selection->query;
    struct span bounds = {query->has_start ? query->start_ns : 0,
                          query->has_end ? query->end_ns : INT64_MAX};
    selection->has_window = query->has_start || query->has_end || query->during != NULL;
    if ((selection->has_window && !check_bounds(selection, bounds, err)) ||
        (query->during != NULL && !add_named_spans(selection, err))) {
        return false;
    }
    for (size_t i = 0; i < selection->parts.count; i++) {
        struct span_list *spans = &selection->parts.items[i].spans;
        if (query->during == NULL) {
            ARRAY_PUSH(spans, bounds);
        }
        normalize(spans, bounds);
    }
    return true;
}

int64_t part_overlap_ns(const struct part *part, struct span span)
{
    int64_t length_ns = 0;
    for (size_t i = part_find_span(part, span.start_ns);
         i < part->spans.count && part->spans.items[i].start_ns < span.end_ns; i++) {
        struct span window = part->spans.items[i];
        length_ns += SMALLER(window.end_ns, span.end_ns) - LARGER(window.start_ns, span.start_ns);
    }
    return length_ns;
}

int64_t part_window_ns(const struct part *part)
{
    return part_overlap_ns(part, (struct span){0, LARGER(part->length_ns, 0)});
}
