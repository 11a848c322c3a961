#include "format/xctrace/cells.h"

#include "base/number.h"
#include "format/importer.h"
#include "format/xctrace/names.h"

enum { LINE_BITS = 28, MOST_FRAMES_IN_ROW = 4 * STACK_MAX_DEPTH };

void cell_reader_deinit(struct cell_reader *reader)
{
    backlog_deinit(&reader->backlog);
    array_deinit(&reader->addresses);
    key_table_deinit(&reader->bare_addresses);
    array_deinit(&reader->bare_frames);
    buffer_deinit(&reader->shown);
    buffer_deinit(&reader->text);
}

enum tag cell_tag_of(struct str name)
{
    static const struct {
        const char *name;
        size_t length;
        enum tag tag;
    } tags[] = {
#define TAG(name, tag) {name, sizeof(name) - 1, tag}
        TAG("backtrace", TAG_BACKTRACE),
        TAG("tagged-backtrace", TAG_WRAPPED_BACKTRACE),
        TAG("frame", TAG_FRAME),
        TAG("binary", TAG_BINARY),
        TAG("source", TAG_SOURCE),
        TAG("path", TAG_PATH),
        TAG("process", TAG_PROCESS),
        TAG("text-addresses", TAG_ADDRESSES),
        TAG("text-address", TAG_ADDRESS),
        TAG("kperf-bt", TAG_KPERF_BACKTRACE),
        TAG("extended-backtrace", TAG_WRAPPED_BACKTRACE),
        TAG("sentinel", TAG_SENTINEL),
        TAG("weight", TAG_WEIGHT),
        TAG("cycle-weight", TAG_CYCLE_WEIGHT),
        TAG("pmc-event", TAG_PMC_EVENT),
        TAG("pmc-events", TAG_IGNORED),
        TAG("thread", TAG_THREAD),
        TAG("tid", TAG_TID),
        TAG("pid", TAG_PID),
#undef TAG
    };
    for (size_t i = 0; i < COUNT_OF(tags); i++) {
        if (str_equal(name, (struct str){tags[i].name, tags[i].length})) {
            return tags[i].tag;
        }
    }
    return TAG_OTHER;
}

static bool is_stack(enum tag tag)
{
    return tag == TAG_BACKTRACE || tag == TAG_WRAPPED_BACKTRACE || tag == TAG_KPERF_BACKTRACE;
}

static inline struct str attribute(struct xml_reader *xml, struct str name)
{
    for (size_t i = 0; i < xml->attribute_count; i++) {
        if (str_equal(xml->attributes[i].name, name)) {
            return xml_value(&xml->attributes[i]);
        }
    }
    return STR("");
}

static frame_id frame_at(struct cell_reader *reader, uint64_t address)
{
    uint32_t number = key_table_intern(&reader->bare_addresses, address);
    if (number == reader->bare_frames.count) {
        function_id function = profile_intern_address(reader->profile, address, (string_id){0});
        struct frame frame = {.address = address, .function = function};
        ARRAY_PUSH(&reader->bare_frames, profile_intern_frame(reader->profile, frame));
    }
    return reader->bare_frames.items[number];
}

static bool check_depth(const struct cell_reader *reader, struct error *err)
{
    if (reader->backlog.open_frames.count > STACK_MAX_DEPTH) {
        return error_set(err, ERROR_INPUT, "a stack is deeper than the limit of %d frames",
                         STACK_MAX_DEPTH);
    }
    return reader->backlog.frames.count <= MOST_FRAMES_IN_ROW ||
           error_set(err, ERROR_INPUT, "it holds more than the limit of %d frames",
                     MOST_FRAMES_IN_ROW);
}

// Children

static void add_to_stack(struct cell_reader *reader, struct open_element *stack, enum tag tag,
                         struct cell child)
{
    struct frame_list *frames = &reader->backlog.open_frames;
    if (is_stack(tag) && (child.kind == CELL_STACK || child.kind == CELL_WAITING_STACK)) {
        stack->result = child;
    } else if (tag == TAG_ADDRESSES && child.kind == CELL_ADDRESSES) {
        stack->has_addresses = true;
        for (size_t i = child.value; reader->addresses.items[i].index != 0; i++) {
            ARRAY_PUSH(frames, reader->addresses.items[i]);
            reader->frames_copied++;
        }
    } else if (tag == TAG_ADDRESS && child.kind == CELL_NUMBER) {
        stack->has_number = true;
        stack->number = child.value;
    } else if (tag == TAG_FRAME || tag == TAG_ADDRESSES || tag == TAG_ADDRESS || is_stack(tag)) {
        frame_id frame = backlog_frame_in(&reader->backlog, child);
        ARRAY_PUSH(frames, frame);
    }
}

static void add_child(struct cell_reader *reader, struct open_element *parent, enum tag tag,
                      struct cell child)
{
    parent->has_children = true;
    if (is_stack(parent->tag)) {
        add_to_stack(reader, parent, tag, child);
    } else if (child.kind == CELL_IMAGE) {
        parent->parts.frame.image.index = (uint32_t)child.value;
    } else if (child.kind == CELL_SOURCE) {
        parent->parts.frame.file.index = (uint32_t)(child.value >> LINE_BITS);
        parent->parts.frame.line = child.value & MAX_LINE;
    } else if (tag == TAG_PATH && child.kind == CELL_TEXT) {
        parent->parts.frame.file.index = (uint32_t)child.value;
    } else if (parent->tag == TAG_THREAD && child.kind == CELL_PROCESS) {
        parent->result = child;
    } else if ((tag == TAG_TID || tag == TAG_PID) && child.kind == CELL_NUMBER) {
        parent->has_number = true;
        parent->number = child.value;
    }
}

// Start tags

static void start_frame(struct cell_reader *reader, struct open_element *element)
{
    element->parts = frames_start(reader->profile, attribute(reader->xml, STR("name")),
                                  attribute(reader->xml, STR("addr")));
    if (str_is(attribute(reader->xml, STR("inlined")), "true")) {
        element->parts.frame.flags = FRAME_INLINED;
    }
}

static void start_binary(struct cell_reader *reader, struct open_element *element)
{
    struct profile *profile = reader->profile;
    struct xml_reader *xml = reader->xml;
    struct image image = {.name = profile_intern(profile, xml_find(xml, "name")),
                          .path = profile_intern(profile, xml_find(xml, "path")),
                          .build_id = profile_intern(profile, xml_find(xml, "UUID")),
                          .architecture = profile_intern(profile, xml_find(xml, "arch"))};
    if (!number_parse(xml_find(xml, "load-addr"), &image.load_address)) {
        image.load_address = 0;
    }
    element->result = (struct cell){CELL_IMAGE, profile_intern_image(profile, image).index};
}

static void read_attributes(struct cell_reader *reader, struct open_element *element)
{
    uint64_t line = 0;
    switch (element->tag) {
    case TAG_FRAME:
        start_frame(reader, element);
        break;
    case TAG_BINARY:
        start_binary(reader, element);
        break;
    case TAG_SOURCE:
        if (number_parse_decimal(attribute(reader->xml, STR("line")), &line) && line <= MAX_LINE) {
            element->parts.frame.line = line & MAX_LINE;
        }
        break;
    case TAG_OTHER:
    case TAG_THREAD:
    case TAG_PROCESS:
    case TAG_BACKTRACE:
        buffer_append(&reader->shown, attribute(reader->xml, STR("fmt")));
        break;
    default:
        break;
    }
}

static bool parse_id(struct str text, uint64_t *id, struct error *err)
{
    return number_parse_decimal(text, id) ||
           error_set(err, ERROR_INPUT,
                     "the id \"%.*s\" is not a number of at most 64 bits, so the file is damaged",
                     STR_ARGS(text));
}

static bool open_element(struct cell_reader *reader, enum tag tag, struct error *err)
{
    struct open_element *element = &reader->open[reader->open_count++];
    *element = (struct open_element){.tag = tag,
                                     .first_frame = reader->backlog.open_frames.count,
                                     .first_shown = reader->shown.length};
    reader->text.length = 0;
    read_attributes(reader, element);
    struct str id = attribute(reader->xml, STR("id"));
    element->has_id = id.length > 0;
    if (element->has_id) {
        if (!parse_id(id, &element->id, err)) {
            return false;
        }
        backlog_announce(&reader->backlog, element->id);
    }
    return true;
}

// End tags

/// Before Xcode 14.3 only the leaf has a name, in "NAME ← (8 other frames)".
static void name_leaf(struct profile *profile, frame_id *leaf, struct str shown)
{
    struct str name = str_trim(str_head(shown, str_find(shown, STR("\xE2\x86\x90"))));
    struct frame frame = profile->frames.items[leaf->index];
    if (name.length > 0 && frame.address != 0) {
        frame.function =
            profile_intern_function(profile, import_name(profile, name), (string_id){0});
        *leaf = profile_intern_frame(profile, frame);
    }
}

/// A raw sample lists its program counter apart, and only sometimes again among the callers.
static void prepend_program_counter(struct cell_reader *reader, const struct open_element *stack)
{
    struct frame_list *frames = &reader->backlog.open_frames;
    frame_id leaf = frame_at(reader, stack->number);
    size_t count = frames->count - stack->first_frame;
    if (count == 0 || frames->items[stack->first_frame].index != leaf.index) {
        ARRAY_PUSH(frames, leaf);
        frame_id *first = &frames->items[stack->first_frame];
        memmove(first + 1, first, count * sizeof *first);
        *first = leaf;
    }
}

static struct cell finish_stack(struct cell_reader *reader, const struct open_element *stack,
                                struct str shown)
{
    struct backlog *backlog = &reader->backlog;
    if (stack->has_number || stack->has_addresses) {
        backlog_resolve_open_frames(backlog, stack->first_frame);
    }
    if (stack->has_number) {
        prepend_program_counter(reader, stack);
    }
    if (backlog->open_frames.count == stack->first_frame) {
        return stack->result.kind == CELL_EMPTY ? (struct cell){CELL_STACK, 0} : stack->result;
    }
    if (stack->has_addresses) {
        name_leaf(reader->profile, &backlog->open_frames.items[stack->first_frame], shown);
    }
    return backlog_add_stack(backlog, stack->first_frame);
}

static bool finish_addresses(struct cell_reader *reader, struct cell *cell, struct error *err)
{
    *cell = (struct cell){CELL_ADDRESSES, reader->addresses.count};
    struct str rest = buffer_str(&reader->text);
    for (struct str word; (word = str_take_word(&rest)).length > 0;) {
        uint64_t address = 0;
        if (!number_parse(word, &address)) {
            return error_set(err, ERROR_INPUT, "\"%.*s\" is not an address, so the file is damaged",
                             STR_ARGS(word));
        }
        if (address != 0) {
            frame_id frame = frame_at(reader, address);
            ARRAY_PUSH(&reader->addresses, frame);
        }
    }
    ARRAY_PUSH(&reader->addresses, (frame_id){0});
    return true;
}

static struct cell finish_value(struct cell_reader *reader, const struct open_element *element,
                                struct str shown)
{
    struct str text = element->has_children ? shown : str_trim(buffer_str(&reader->text));
    uint64_t number = 0;
    if (element->tag != TAG_PATH && number_parse_decimal(text, &number)) {
        return cell_for_number(element->tag, number);
    }
    return (struct cell){CELL_TEXT, profile_intern(reader->profile, text).index};
}

static struct cell finish_thread(struct profile *profile, const struct open_element *element,
                                 struct str shown)
{
    struct thread thread = {.process = {(uint32_t)element->result.value},
                            .has_tid = element->has_number,
                            .tid = element->number};
    return (struct cell){CELL_THREAD, names_intern_thread(profile, shown, thread).index};
}

static struct cell finish_process(struct profile *profile, const struct open_element *element,
                                  struct str shown)
{
    bool has_pid = element->has_number && element->number <= INT64_MAX;
    int64_t pid = has_pid ? (int64_t)element->number : UNKNOWN;
    return (struct cell){CELL_PROCESS, names_intern_process(profile, shown, pid).index};
}

static bool close_element(struct cell_reader *reader, struct cell *cell, struct error *err)
{
    struct open_element *element = &reader->open[--reader->open_count];
    struct str shown = str_skip(buffer_str(&reader->shown), element->first_shown);
    reader->shown.length = element->first_shown;
    switch (element->tag) {
    case TAG_SENTINEL:
    case TAG_IGNORED:
    case TAG_BINARY:
        *cell = element->result;
        break;
    case TAG_FRAME:
        *cell = frames_finish(reader->profile, element->parts);
        break;
    case TAG_SOURCE:
        *cell = (struct cell){CELL_SOURCE, (uint64_t)element->parts.frame.file.index << LINE_BITS |
                                               element->parts.frame.line};
        break;
    case TAG_BACKTRACE:
    case TAG_WRAPPED_BACKTRACE:
    case TAG_KPERF_BACKTRACE:
        *cell = finish_stack(reader, element, shown);
        break;
    case TAG_ADDRESSES:
        if (!finish_addresses(reader, cell, err)) {
            return false;
        }
        break;
    case TAG_THREAD:
        *cell = finish_thread(reader->profile, element, shown);
        break;
    case TAG_PROCESS:
        *cell = finish_process(reader->profile, element, shown);
        break;
    default:
        *cell = finish_value(reader, element, shown);
        break;
    }
    if (element->has_id) {
        backlog_define(&reader->backlog, element->id, *cell);
    }
    return true;
}

/// Acts on the current token. If that completes an element, sets `*done`, `*tag` and `*cell`.
static bool take_token(struct cell_reader *reader, bool *done, enum tag *tag, struct cell *cell,
                       struct error *err)
{
    struct xml_reader *xml = reader->xml;
    if (xml->token == XML_TEXT) {
        *done = false;
        buffer_append(&reader->text, xml->text);
        return reader->text.length <= XML_MAX_TOKEN_BYTES ||
               error_set(err, ERROR_INPUT, "a value is longer than the limit of 16 MB");
    }
    if (xml->token == XML_END) {
        *done = true;
        *tag = reader->open[reader->open_count - 1].tag;
        return close_element(reader, cell, err);
    }
    *tag = cell_tag_of(xml->name);
    struct str ref = attribute(xml, STR("ref"));
    *done = ref.length > 0 || xml->is_empty;
    if (ref.length == 0) {
        return open_element(reader, *tag, err) && (!*done || close_element(reader, cell, err));
    }
    uint64_t id = 0;
    if (!parse_id(ref, &id, err)) {
        return false;
    }
    *cell = backlog_resolve(&reader->backlog, id);
    return xml->is_empty || xml_skip_element(xml, err);
}

bool cell_reader_read(struct cell_reader *reader, struct cell *cell, struct error *err)
{
    while (reader->xml->token != XML_CUT_OFF) {
        bool done = false;
        enum tag tag = TAG_OTHER;
        if (!take_token(reader, &done, &tag, cell, err)) {
            return false;
        }
        if (reader->open_count == 0) {
            return true;
        }
        struct open_element *parent = &reader->open[reader->open_count - 1];
        if (done) {
            add_child(reader, parent, tag, *cell);
        }
        if (is_stack(parent->tag) && reader->xml->token != XML_CUT_OFF) {
            frames_read_usual(&reader->backlog, reader->xml);
            reader->text.length = 0;
        }
        if (!check_depth(reader, err) ||
            (reader->xml->token != XML_CUT_OFF && !xml_next(reader->xml, err))) {
            return false;
        }
    }
    return true;
}

bool cell_reader_read_stack(struct cell_reader *reader, enum tag tag, uint64_t id,
                            const struct pattern *end, struct cell *cell, struct error *err)
{
    struct xml_reader *xml = reader->xml;
    struct backlog *backlog = &reader->backlog;
    backlog_announce(backlog, id);
    frames_read_usual(backlog, xml);
    if (!check_depth(reader, err)) {
        return false;
    }
    if (backlog->open_frames.count > 0 && scan_pattern(xml->next, end) != NULL) {
        xml_leave(xml, end->length);
        *cell = backlog_add_stack(backlog, 0);
        backlog_define(backlog, id, *cell);
        return true;
    }
    reader->open[reader->open_count++] =
        (struct open_element){.tag = tag, .has_id = true, .id = id};
    return xml_next(xml, err) && cell_reader_read(reader, cell, err);
}
