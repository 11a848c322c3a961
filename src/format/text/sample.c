// The report of macOS's `sample`, which Activity Monitor's Sample Process also writes.
#include "base/number.h"
#include "format/text/call_graph.h"

#define TITLE "Analysis of sampling "

static bool detect(const struct source *source)
{
    struct str start = str_head(source->head, 8192);
    return (str_contains(start, TITLE) && str_contains(start, ") every ")) ||
           (str_contains(start, "Call graph:") && str_contains(start, " Thread_"));
}

/// Reads "feed (pid 301) every 1 millisecond".
static bool read_title(struct call_graph *graph, struct str text, struct error *err)
{
    struct conditions *conditions = graph->conditions;
    size_t open = str_find_last(text, STR(" (pid "));
    struct str rest = str_skip(text, open);
    uint64_t pid = 0;
    int64_t period_ns = 0;
    if (!str_take_prefix(&rest, " (pid ") ||
        !number_parse_decimal(str_take_until(&rest, ')'), &pid) || pid > INT32_MAX ||
        !str_is(str_take_word(&rest), "every") ||
        !number_parse_scaled(str_take_word(&rest), NS_PER_MS, &period_ns) ||
        !str_starts_with(str_trim(rest), "millisecond")) {
        return error_set(err, ERROR_INPUT,
                         "the title does not end as \"(pid 301) every 1 millisecond\" does; run "
                         "`sample` again");
    }
    if (graph->table->row_count > 0) {
        return error_set(err, ERROR_INPUT,
                         "a second report starts here; give each report a file of its own");
    }
    conditions->sample_period_ns = period_ns;
    conditions->target_pid = (int64_t)pid;
    conditions->target_name = profile_intern(graph->profile, str_head(text, open));
    graph->process = profile_intern_process(graph->profile, (int64_t)pid, str_head(text, open));
    return true;
}

/// Reads "1307: Worker" or "1307   DispatchQueue_1: com.apple.main-thread  (serial)".
static bool read_thread(struct call_graph *graph, struct str text, uint64_t count,
                        struct error *err)
{
    struct thread thread = {.is_main = str_contains(text, "com.apple.main-thread") ||
                                       str_contains(text, ": Main Thread")};
    struct str id = str_take_word(&text);
    if (str_take_suffix(&id, ":")) {
        struct str name = str_head(text, str_find(text, STR("  DispatchQueue_")));
        thread.name = profile_intern(graph->profile, str_trim(name));
    }
    thread.has_tid = number_parse_decimal(id, &thread.tid);
    return call_graph_add_thread(graph, thread, count, err);
}

/// Reads "main  (in feed) + 41  [0x10384b549]  feed.c:12" or
/// "???  (in feed)  load address 0x103746000 + 0x549  [0x103746549]".
static bool read_frame(struct call_graph *graph, struct str text, size_t indent, uint64_t count,
                       struct error *err)
{
    struct graph_frame frame = {0};
    struct str place;
    frame.frame.address = call_graph_take_address(&text, &place);
    place = str_head(place, str_find(place, STR("  [inlined: "))); // As `symbolicate` adds.
    text_read_place(graph->profile, str_trim(place), &frame.frame);
    size_t in = str_find_last(text, STR(" (in "));
    struct str rest = str_skip(text, in);
    if (str_take_prefix(&rest, " (in ")) {
        size_t close = str_find_last(rest, STR(")"));
        struct str module = str_head(rest, close);
        if (!str_is(module, "<unknown binary>")) {
            frame.module = profile_intern(graph->profile, module);
        }
        rest = str_skip(rest, close);
        if (str_take_prefix(&rest, ")  load address ") &&
            !number_parse_hex(str_take_word(&rest), &frame.load_address)) {
            frame.load_address = 0;
        }
    }
    return call_graph_add_frame(graph, indent, count, str_head(text, in), frame, err);
}

static bool is_drawing(char c)
{
    return c == ' ' || c == '+' || c == '!' || c == ':' || c == '|';
}

static bool read_row(struct call_graph *graph, struct str line, struct error *err)
{
    size_t indent = 0;
    while (indent < line.length && is_drawing(line.chars[indent])) {
        indent++;
    }
    struct str text = str_skip(line, indent);
    uint64_t count = 0;
    if (!number_parse_decimal(str_take_word(&text), &count) || text.length == 0) {
        return error_set(err, ERROR_INPUT,
                         "a row of the call graph has a count and a name, but this is \"%.*s\"; "
                         "save the report again without wrapping its lines",
                         STR_ARGS(line));
    }
    text = str_trim(text);
    return !str_contains(text, " (in ") && str_take_prefix(&text, "Thread_")
               ? read_thread(graph, text, count, err)
               : read_frame(graph, text, indent, count, err);
}

static bool read_line(void *context, struct str line, struct error *err)
{
    static const char *const statistics[] = {"Total number in stack", "Sort by top of stack",
                                             "Sample analysis of process", NULL};
    struct call_graph *graph = context;
    struct str text = str_trim(line);
    if (str_take_prefix(&text, TITLE)) {
        return read_title(graph, text, err);
    }
    if (str_is(text, "Call graph:")) {
        graph->section = IN_THREADS;
    } else if (str_is(text, "Binary Images:")) {
        graph->section = IN_IMAGES;
    } else if (str_starts_with_any(text, statistics)) {
        graph->section = IN_STATISTICS;
    } else if (graph->section == IN_HEADER) {
        return call_graph_read_field(graph, text, err);
    } else if (graph->section == IN_THREADS) {
        return read_row(graph, line, err);
    } else if (graph->section == IN_IMAGES) {
        call_graph_read_image(graph, text);
    }
    return true;
}

static bool read_sample(struct source *source, const struct import_options *options,
                        struct profile *profile, struct error *err)
{
    (void)options;
    return call_graph_read(source, "sample", read_line, profile, err);
}

const struct importer sample_importer = {"sample report", detect, read_sample};
