// The report of macOS's `spindump`, which the system also writes for a hang.
#include "base/number.h"
#include "format/text/call_graph.h"

static bool detect(const struct source *source)
{
    struct str start = str_head(source->head, 16384);
    return str_contains(start, "Report Version:") && str_contains(start, "Steps:") &&
           str_contains(start, "Duration:");
}

/// What follows `label` in `text`, or nothing.
static struct str after(struct str text, const char *label)
{
    struct str rest = str_skip(text, str_find(text, str_from(label)));
    return str_skip(rest, strlen(label));
}

static int64_t read_duration(struct str text)
{
    int64_t ns = 0;
    return unit_parse_duration(str_take_word(&text), &ns) && ns <= MAX_TIME_NS ? ns : UNKNOWN;
}

static bool read_field(struct call_graph *graph, struct str line, struct error *err)
{
    struct conditions *conditions = graph->conditions;
    uint64_t pid = 0;
    if (str_starts_with(line, "Powerstats for:")) {
        return error_set(err, ERROR_INPUT,
                         "this is a resource report made of microstackshots, which has no threads "
                         "and is not read; record the process with `sample` or `spindump`");
    }
    if (graph->table->row_count > 0) {
        return !str_starts_with(line, "Steps:")
                   ? call_graph_read_field(graph, line, err)
                   : error_set(err, ERROR_INPUT,
                               "this is the header of a second report; give each report a file "
                               "of its own");
    }
    if (str_take_prefix(&line, "Steps:")) {
        conditions->sample_period_ns = read_duration(after(line, "("));
    } else if (str_take_prefix(&line, "Duration:") || str_take_prefix(&line, "Duration Sampled:")) {
        conditions->duration_ns = read_duration(line);
    } else if (str_take_prefix(&line, "Command:")) {
        conditions->target_name = profile_intern(graph->profile, str_trim(line));
    } else if (str_take_prefix(&line, "PID:")) {
        bool is_pid = number_parse_decimal(str_trim(line), &pid) && pid <= INT32_MAX;
        conditions->target_pid = is_pid ? (int64_t)pid : UNKNOWN;
    } else {
        return call_graph_read_field(graph, line, err);
    }
    return true;
}

/// Reads `0x3316    Thread name "Worker"    1000 samples (1-1000)    priority 46`.
static bool read_thread(struct call_graph *graph, struct str text, struct error *err)
{
    struct thread thread = {.is_main = str_contains(text, "com.apple.main-thread")};
    thread.has_tid = number_parse_hex(str_take_word(&text), &thread.tid);
    struct str name = after(text, "Thread name \"");
    thread.name = profile_intern(graph->profile, str_head(name, str_find_last(name, STR("\""))));
    size_t samples = str_find_last(text, STR(" sample"));
    struct str before = str_head(text, samples);
    uint64_t count = 0;
    if (samples == STR_NOT_FOUND || !number_parse_decimal(text_take_last_word(&before), &count)) {
        return error_set(err, ERROR_INPUT,
                         "the thread has no count such as \"1000 samples\"; save the report again "
                         "without wrapping its lines");
    }
    return call_graph_add_thread(graph, thread, count, err);
}

/// Removes "(feed + 6118)" or "(feed.c:12,3 in feed + 6118)" from the end of `text`.
static void take_module(struct call_graph *graph, struct str *text, struct graph_frame *frame)
{
    struct str rest = *text;
    if (!str_take_suffix(&rest, ")")) {
        return;
    }
    size_t length = rest.length;
    uint64_t offset = call_graph_take_offset(&rest);
    size_t open = rest.length == length ? 0 : rest.length;
    // A module's name can have brackets of its own.
    for (size_t depth = 1; open > 0 && depth > 0;) {
        open--;
        depth += rest.chars[open] == ')';
        depth -= rest.chars[open] == '(';
    }
    if (open == 0) {
        return;
    }
    struct str module = str_skip(rest, open + 1);
    size_t in = str_find(module, STR(" in "));
    if (in != STR_NOT_FOUND &&
        text_read_place(graph->profile, str_head(module, in), &frame->frame)) {
        module = after(module, " in ");
    }
    frame->module = profile_intern(graph->profile, module);
    frame->load_address = offset <= frame->frame.address ? frame->frame.address - offset : 0;
    *text = str_trim(str_head(rest, open));
}

/// Reads "997  main + 12 (feed + 6118) [0x10e3817e6]". A star before the count marks the kernel.
static bool read_frame(struct call_graph *graph, struct str line, struct error *err)
{
    struct str text = str_trim(line);
    struct graph_frame frame = {.frame.flags = str_take_prefix(&text, "*") ? FRAME_KERNEL : 0};
    size_t indent = line.length - text.length;
    uint64_t count = 0;
    if (!number_parse_decimal(str_take_word(&text), &count) || text.length == 0) {
        return error_set(err, ERROR_INPUT,
                         "a row of a thread has a count and a name, but this is \"%.*s\"; save "
                         "the report again without wrapping its lines",
                         STR_ARGS(line));
    }
    struct str state;
    frame.frame.address = call_graph_take_address(&text, &state);
    take_module(graph, &text, &frame);
    call_graph_take_offset(&text);
    if (frame.frame.address == 0 && str_starts_with(text, "<")) {
        // A row such as "<truncated backtrace>" is no code of the user's.
        frame.module = profile_intern(graph->profile, STR("[spindump]"));
    }
    return call_graph_add_frame(graph, indent, count, text, frame, err);
}

static bool read_line(void *context, struct str line, struct error *err)
{
    static const char *const thread_starts[] = {"Thread 0x", "Thread <", NULL};
    struct call_graph *graph = context;
    struct str text = str_trim(line);
    if (str_starts_with_any(text, thread_starts)) {
        return read_thread(graph, after(text, "Thread "), err);
    }
    if (str_is(text, "Binary Images:")) {
        graph->section = IN_IMAGES;
    } else if (text.length == line.length) {
        return read_field(graph, line, err);
    } else if (graph->section == IN_IMAGES) {
        call_graph_read_image(graph, text);
    } else if (graph->section == IN_THREADS && text.chars[0] != '<') {
        // Lines such as "<IO tier 0>" are remarks.
        return read_frame(graph, line, err);
    }
    return true;
}

static bool read_spindump(struct source *source, const struct import_options *options,
                          struct profile *profile, struct error *err)
{
    (void)options;
    return call_graph_read(source, "spindump", read_line, profile, err);
}

const struct importer spindump_importer = {"spindump report", detect, read_spindump};
