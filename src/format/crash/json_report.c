// The JSON body of an .ips file, and MetricKit's diagnostics. Frames of both get the members that
// Apple gives a named frame in .ips: symbol, symbolLocation, sourceFile and sourceLine.
#include <inttypes.h>

#include "format/crash/readers.h"
#include "format/metrickit/call_stacks.h"

struct json_reader {
    struct json_editor *editor;
    struct namer *namer;
    struct report_images images;
    struct buffer text;
    struct diagnostic_list diagnostics;
    struct call_stacks stacks;
};

static void reader_deinit(struct json_reader *reader)
{
    array_deinit(&reader->images);
    buffer_deinit(&reader->text);
    array_deinit(&reader->diagnostics);
    call_stacks_deinit(&reader->stacks);
}

static void set_member(struct json_reader *reader, const struct json_object *object,
                       const char *key)
{
    json_editor_set(reader->editor, object, key, buffer_str(&reader->text));
    reader->text.length = 0;
}

static void set_symbol(struct json_reader *reader, const struct json_object *frame,
                       const struct location *location)
{
    const struct source_frame *outermost = &ARRAY_LAST(&location->frames);
    json_editor_quote(&reader->text, outermost->function);
    set_member(reader, frame, "symbol");
    if (location->has_start) {
        buffer_printf(&reader->text, "%" PRIu64, location->offset);
        set_member(reader, frame, "symbolLocation");
    }
    if (outermost->file.length > 0) {
        json_editor_quote(&reader->text, str_base_name(outermost->file));
        set_member(reader, frame, "sourceFile");
        buffer_printf(&reader->text, "%" PRIu32, outermost->line);
        set_member(reader, frame, "sourceLine");
    }
}

/// Leaves the object open.
static void start_inlined(struct buffer *out, const struct source_frame *frame)
{
    buffer_append_text(out, "{\"symbol\":");
    json_editor_quote(out, frame->function);
    if (frame->file.length > 0) {
        buffer_append_text(out, ",\"sourceFile\":");
        json_editor_quote(out, str_base_name(frame->file));
        buffer_printf(out, ",\"sourceLine\":%" PRIu32, frame->line);
    }
}

static struct report_frame read_symbol(const struct json_object *json)
{
    struct report_frame frame = {.has_name = json_text(json_get(json, "symbol")).length > 0};
    frame.has_line = frame.has_name && (json_get(json, "sourceFile") != NULL ||
                                        json_is_true(json_get(json, "inline")));
    if (!json_get_unsigned(json, "symbolLocation", &frame.offset)) {
        frame.offset = UINT64_MAX;
    }
    return frame;
}

static void name_frames(struct json_reader *reader, const struct json_object *frames,
                        bool is_exception)
{
    for (size_t i = 0; i < json_count(frames); i++) {
        const struct json_object *json = json_at(frames, i);
        struct report_frame frame = read_symbol(json);
        frame.has_line |= i > 0 && json_is_true(json_get(json_at(frames, i - 1), "inline"));
        frame.is_return_address = i > 0 || is_exception;
        uint64_t index = 0;
        uint64_t offset = 0;
        const struct report_image *image = NULL;
        if (json_get_unsigned(json, "imageIndex", &index) && index < reader->images.count &&
            json_get_unsigned(json, "imageOffset", &offset) &&
            reader->images.items[index].load_address != 0) {
            image = &reader->images.items[index];
            frame.address = image->load_address + offset;
        }
        const struct location *location = namer_name(reader->namer, image, frame);
        if (location == NULL) {
            continue;
        }
        for (size_t j = 0; j + 1 < location->frames.count; j++) {
            start_inlined(&reader->text, &location->frames.items[j]);
            buffer_printf(&reader->text,
                          ",\"inline\":true,\"imageIndex\":%" PRIu64 ",\"imageOffset\":%" PRIu64
                          "}",
                          index, offset);
            json_editor_insert_before(reader->editor, json, buffer_str(&reader->text));
            reader->text.length = 0;
        }
        set_symbol(reader, json, location);
    }
}

static void read_images(struct json_reader *reader, const struct json_object *list)
{
    for (size_t i = 0; i < json_count(list); i++) {
        const struct json_object *json = json_at(list, i);
        struct report_image image = {json_text(json_get(json, "name")),
                                     json_text(json_get(json, "uuid")),
                                     json_text(json_get(json, "path"))};
        image.name = image.name.length > 0 ? image.name : str_base_name(image.path);
        uint64_t size = 0;
        if (json_get_unsigned(json, "base", &image.load_address) &&
            json_get_unsigned(json, "size", &size) && size > 0) {
            image.last_address = image.load_address + size - 1;
        }
        ARRAY_PUSH(&reader->images, image);
    }
}

/// The backtraces that a program adds to its own report are text inside strings.
static void name_text_backtraces(struct json_reader *reader, const struct json_object *body)
{
    const struct json_object *list = json_get(body, "asiBacktraces");
    uint64_t changed_before = reader->namer->result->changed_count;
    report_images_sort(&reader->images);
    for (size_t i = 0; i < json_count(list); i++) {
        CLEANUP(patch_deinit) struct patch patch = {json_text(json_at(list, i))};
        CLEANUP(buffer_deinit) struct buffer named = {0};
        text_backtrace_name(&patch, &reader->images, reader->namer);
        patch_apply(&patch, &named);
        buffer_append_char(&reader->text, i == 0 ? '[' : ',');
        json_editor_quote(&reader->text, buffer_str(&named));
    }
    buffer_append_char(&reader->text, ']');
    if (reader->namer->result->changed_count > changed_before) {
        set_member(reader, body, "asiBacktraces");
    }
}

static void name_crash(struct json_reader *reader, const struct json_object *body)
{
    reader->namer->result->format = "ips";
    read_images(reader, json_get(body, "usedImages"));
    const struct json_object *threads = json_get(body, "threads");
    for (size_t i = 0; i < json_count(threads); i++) {
        name_frames(reader, json_get(json_at(threads, i), "frames"), false);
    }
    name_frames(reader, json_get(body, "lastExceptionBacktrace"), true);
    name_text_backtraces(reader, body);
}

static void name_node(struct json_reader *reader, const struct stack_node *node)
{
    struct report_image image = {node->image_name, node->image_uuid, STR(""), node->load_address};
    struct report_frame frame = read_symbol(node->json);
    frame.address = node->address;
    frame.is_return_address = call_stacks_is_return_address(&reader->stacks, node);
    bool has_image = image.name.length + image.uuid.length > 0;
    const struct location *location = namer_name(reader->namer, has_image ? &image : NULL, frame);
    if (location == NULL) {
        return;
    }
    set_symbol(reader, node->json, location);
    for (size_t i = 0; i + 1 < location->frames.count; i++) {
        buffer_append_char(&reader->text, i == 0 ? '[' : ',');
        start_inlined(&reader->text, &location->frames.items[i]);
        buffer_append_char(&reader->text, '}');
    }
    if (location->frames.count > 1) {
        buffer_append_char(&reader->text, ']');
        set_member(reader, node->json, "inlinedFrames");
    }
}

static bool name_payload(struct json_reader *reader, struct json_object *payload, struct error *err)
{
    diagnostics_list(payload, &reader->diagnostics);
    for (size_t i = 0; i < reader->diagnostics.count; i++) {
        reader->namer->result->format = "metrickit";
        if (!call_stacks_read(&reader->diagnostics.items[i], &reader->stacks, err)) {
            return false;
        }
        for (size_t j = 0; j < reader->stacks.nodes.count; j++) {
            name_node(reader, &reader->stacks.nodes.items[j]);
        }
    }
    return true;
}

bool json_report_name(struct json_editor *editor, struct namer *namer, struct error *err)
{
    CLEANUP(reader_deinit) struct json_reader reader = {editor, namer};
    struct json_object *root = editor->document.root;
    if (json_get(root, "usedImages") != NULL) {
        name_crash(&reader, root);
        return true;
    }
    for (size_t i = 0; i < json_count(root); i++) {
        if (!name_payload(&reader, json_at(root, i), err)) {
            return false;
        }
    }
    return name_payload(&reader, root, err);
}
