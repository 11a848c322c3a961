#include "format/text/call_graph.h"

#include <inttypes.h>

#include "base/number.h"

static void graph_deinit(struct call_graph *graph)
{
    outline_deinit(&graph->outline);
    array_deinit(&graph->frames);
    array_deinit(&graph->images);
}

static int compare_images(const void *a, const void *b)
{
    return COMPARE(((const struct graph_image *)a)->image.load_address,
                   ((const struct graph_image *)b)->image.load_address);
}

/// The listed image that holds the frame or, failing that, what the frame's own row says.
static image_id find_image(struct call_graph *graph, const struct graph_frame *frame)
{
    size_t after = 0;
    for (size_t end = graph->images.count; after < end;) {
        size_t middle = after + (end - after) / 2;
        if (graph->images.items[middle].image.load_address <= frame->frame.address) {
            after = middle + 1;
        } else {
            end = middle;
        }
    }
    struct image image = {.load_address = frame->load_address};
    if (after > 0 && frame->frame.address <= graph->images.items[after - 1].last_address) {
        image = graph->images.items[after - 1].image;
    }
    image.name = frame->module;
    image.architecture = graph->architecture;
    return image.name.index == 0 && image.path.index == 0
               ? (image_id){0}
               : profile_intern_image(graph->profile, image);
}

static void intern_frames(struct call_graph *graph)
{
    struct profile *profile = graph->profile;
    ARRAY_SORT(&graph->images, compare_images);
    for (size_t i = 0; i < graph->frames.count; i++) {
        const struct graph_frame *known = &graph->frames.items[i];
        struct frame frame = known->frame;
        frame.image = find_image(graph, known);
        string_id module = profile->images.items[frame.image.index].name;
        frame.function = known->name.index != 0
                             ? profile_intern_function(profile, known->name, module)
                             : profile_intern_address(profile, frame.address, module);
        graph->outline.rows.items[known->row].frame = profile_intern_frame(profile, frame);
    }
}

/// Turns the rows of one process into samples. When the file ends among them, the rows that are
/// still open may have had more callees.
static bool finish_process(struct call_graph *graph, bool is_cut_off, struct error *err)
{
    intern_frames(graph);
    struct outline *outline = &graph->outline;
    int64_t period_ns = LARGER(graph->conditions->sample_period_ns, 1);
    uint32_t open = is_cut_off ? (uint32_t)outline->rows.count - 1 : 0;
    for (uint32_t i = (uint32_t)outline->rows.count; i-- > 1;) {
        const struct outline_row *row = &outline->rows.items[i];
        enum outline_path path = i == open ? PATH_LOST_LEAF : PATH_WHOLE;
        open = i == open ? row->parent : open;
        int64_t count = row->total - row->below;
        int64_t weight = 0;
        weight = __builtin_mul_overflow(count, period_ns, &weight) ? -1 : weight;
        if (count > 0 && !outline_add_sample(outline, i, path, weight, count, graph->profile,
                                             graph->table, err)) {
            return false;
        }
    }
    outline->rows.count = graph->frames.count = graph->images.count = 0;
    return true;
}

bool call_graph_read(struct source *source, const char *table_name, text_line_reader *read_line,
                     struct profile *profile, struct error *err)
{
    uint32_t table = 0;
    if (!text_add_table(profile, table_name, UNIT_NS, &table, err)) {
        return false;
    }
    CLEANUP(graph_deinit)
    struct call_graph graph = {.profile = profile,
                               .table = &profile->tables.items[table],
                               .conditions = &ARRAY_LAST(&profile->runs).conditions,
                               .process = profile_intern_process(profile, UNKNOWN, STR(""))};
    graph.table->is_wall_time = graph.conditions->samples_waiting_threads = true;
    graph.conditions->is_attached = true;
    graph.conditions->recorder = profile_intern(profile, str_from(table_name));
    struct text_end end = {0};
    if (!text_read_pasted_lines(source, read_line, &graph, &end, err) ||
        !finish_process(&graph, graph.section == IN_THREADS, err)) {
        return false;
    }
    if (graph.conditions->sample_period_ns <= 0) {
        graph.table->unit = UNIT_COUNT;
    }
    if (end.is_cut_off || graph.section == IN_THREADS || graph.table->row_count == 0) {
        text_warn_truncated(profile, table, "stacks");
    }
    return true;
}

/// Reads "Some App [301]".
static bool start_process(struct call_graph *graph, struct str text, struct error *err)
{
    if (!finish_process(graph, false, err)) {
        return false;
    }
    size_t open = str_find_last(text, STR(" ["));
    struct str digits = open == STR_NOT_FOUND ? STR("") : str_skip(text, open + 2);
    uint64_t pid = 0;
    bool has_pid = number_parse_decimal(str_take_until(&digits, ']'), &pid) && pid <= INT32_MAX;
    graph->process = profile_intern_process(graph->profile, has_pid ? (int64_t)pid : UNKNOWN,
                                            str_head(text, open));
    graph->section = IN_HEADER;
    return true;
}

static struct str spell_architecture(struct str text)
{
    struct str word = str_take_word(&text);
    return str_is(word, "X86-64")   ? STR("x86_64")
           : str_is(word, "ARM64")  ? STR("arm64")
           : str_is(word, "ARM64E") ? STR("arm64e")
                                    : word;
}

bool call_graph_read_field(struct call_graph *graph, struct str line, struct error *err)
{
    struct str key = str_take_until(&line, ':');
    struct str value = str_trim(line);
    struct conditions *conditions = graph->conditions;
    uint64_t number = 0;
    if (str_is(key, "Process")) {
        return start_process(graph, value, err);
    }
    if (str_is(key, "Code Type") || str_is(key, "Architecture")) {
        graph->architecture = profile_intern(graph->profile, spell_architecture(value));
    } else if (str_is(key, "OS Version")) {
        conditions->os_version = profile_intern(graph->profile, value);
    } else if (str_is(key, "Hardware model")) {
        conditions->model = profile_intern(graph->profile, value);
    } else if (str_is(key, "Active cpus") && number_parse_decimal(value, &number)) {
        conditions->core_count = (int64_t)SMALLER(number, INT32_MAX);
    } else if (str_is(key, "Path") && conditions->target_name.index != 0 &&
               conditions->target_path.index == 0) {
        conditions->target_path = profile_intern(graph->profile, value);
    }
    return true;
}

void call_graph_read_image(struct call_graph *graph, struct str line)
{
    struct str first = str_take_word(&line);
    str_take_prefix(&first, "*");
    struct graph_image listed = {0};
    if (!number_parse_hex(first, &listed.image.load_address) ||
        !str_is(str_take_word(&line), "-") ||
        !number_parse_hex(str_take_word(&line), &listed.last_address)) {
        return;
    }
    str_take_until(&line, '<');
    struct str uuid = str_take_until(&line, '>');
    // The path of a line that is cut off after its UUID is not missed: rows name their module.
    if (line.length > 0) {
        listed.image.build_id = profile_intern(graph->profile, uuid);
        listed.image.path = profile_intern(graph->profile, str_trim(line));
        ARRAY_PUSH(&graph->images, listed);
    }
}

static bool add_row(struct call_graph *graph, struct outline_row row, uint64_t count,
                    struct error *err)
{
    uint32_t parent = outline_parent(&graph->outline, row.indent);
    const struct outline_row *above = parent == 0 ? NULL : &graph->outline.rows.items[parent];
    if (above != NULL && count > (uint64_t)(above->total - above->below)) {
        return error_set(err, ERROR_INPUT,
                         "the row has %" PRIu64 " samples, but its caller has only %" PRId64
                         " left; the report has lost its indentation or some lines, so save it "
                         "again as plain text",
                         count, above->total - above->below);
    }
    row.total = (int64_t)SMALLER(count, INT64_MAX);
    graph->table->row_count++;
    return outline_add(&graph->outline, row, err);
}

bool call_graph_add_thread(struct call_graph *graph, struct thread thread, uint64_t count,
                           struct error *err)
{
    thread.process = graph->process;
    graph->section = IN_THREADS;
    struct outline_row row = {.thread = profile_intern_thread(graph->profile, thread)};
    return add_row(graph, row, count, err);
}

bool call_graph_add_frame(struct call_graph *graph, size_t indent, uint64_t count, struct str name,
                          struct graph_frame frame, struct error *err)
{
    if (!add_row(graph, (struct outline_row){.indent = indent + 1}, count, err)) {
        return false;
    }
    name = str_trim(name);
    // `sample` sets the suffix that LLVM gives to local symbols apart, which hides a Rust hash.
    name = str_head(name, str_find(name, STR(" (.llvm.")));
    frame.name = str_is(name, "???") ? (string_id){0} : import_name(graph->profile, name);
    frame.row = (uint32_t)graph->outline.rows.count - 1;
    ARRAY_PUSH(&graph->frames, frame);
    return true;
}

uint64_t call_graph_take_address(struct str *text, struct str *after)
{
    size_t open = str_find_last(*text, STR("[0x"));
    *after = open == STR_NOT_FOUND ? STR("") : str_skip(*text, open + 1);
    struct str list = str_take_until(after, ']');
    uint64_t address = 0;
    *text = str_trim(str_head(*text, open));
    return number_parse_hex(str_take_until(&list, ','), &address) ? address : 0;
}

uint64_t call_graph_take_offset(struct str *text)
{
    size_t plus = str_find_last(*text, STR(" + "));
    uint64_t offset = 0;
    if (plus == STR_NOT_FOUND || !number_parse(str_skip(*text, plus + 3), &offset)) {
        return 0;
    }
    *text = str_head(*text, plus);
    return offset;
}
