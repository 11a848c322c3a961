#include "format/xctrace/frames.h"

#include "base/number.h"
#include "format/importer.h"
#include "format/xctrace/scan.h"

struct frame_parts frames_start(struct profile *profile, struct str name, struct str address)
{
    if (name.length == 0) {
        name = address.length > 0 ? address : STR("?");
    }
    uint64_t number = 0;
    bool has_number = number_parse(address, &number);
    return (struct frame_parts){import_name(profile, name), {.address = has_number ? number : 0}};
}

struct cell frames_finish(struct profile *profile, struct frame_parts parts)
{
    string_id module = profile->images.items[parts.frame.image.index].name;
    parts.frame.function = profile_intern_function(profile, parts.name, module);
    return (struct cell){CELL_FRAME, profile_intern_frame(profile, parts.frame).index};
}

static const char *read_refs(struct backlog *backlog, const char *at, const char *end)
{
    enum { SHORTEST_REF = sizeof "<frame ref=\"1\"/>" - 1 };
    struct frame_list *frames = &backlog->open_frames;
    ARRAY_RESERVE(frames, frames->count + (size_t)(end - at) / SHORTEST_REF + 1);
    frame_id *out = frames->items + frames->count;
    const uint64_t *packed = backlog->ids.packed.items;
    uint64_t limit = backlog_waiting_limit(backlog);
    for (;;) {
        uint64_t id = 0;
        const char *after = scan_ref_end(SCAN(at, "<frame ref=\""), &id);
        if (after == NULL || id >= limit) {
            break;
        }
        __builtin_prefetch(&packed[id]);
        (out++)->index = (uint32_t)id | WAITING_FRAME;
        at = after;
    }
    frames->count = (size_t)(out - frames->items);
    return at;
}

/// Reads the end of a reference that leads to a value of this kind.
static const char *scan_known(const struct backlog *backlog, const char *at, uint32_t kind,
                              uint32_t *value)
{
    uint64_t id = 0;
    at = scan_ref_end(at, &id);
    if (at == NULL) {
        return NULL;
    }
    struct cell cell = id_table_find(&backlog->ids, id);
    *value = (uint32_t)cell.value;
    return cell.kind == kind ? at : NULL;
}

/// Reads from the end of a frame's attributes to the end of the element.
static const char *scan_place(const struct backlog *backlog, const char *at, struct frame *place)
{
    const char *after = SCAN(at, "/>");
    if (after != NULL) {
        return after;
    }
    at = scan_known(backlog, SCAN(at, "><binary ref=\""), CELL_IMAGE, &place->image.index);
    uint64_t line = 0;
    after = scan_digits(SCAN(at, "<source line=\""), &line);
    if (after != NULL) {
        place->line = line & MAX_LINE; // Eight digits fit.
        at = scan_known(backlog, SCAN(after, "\"><path ref=\""), CELL_TEXT, &place->file.index);
        at = SCAN(at, "</source>");
    }
    return SCAN(at, "</frame>");
}

/// Reads a new frame whose binary and source file have occurred before.
static const char *read_definition(struct backlog *backlog, const char *at, const char *end)
{
    uint64_t id = 0;
    struct xml_attribute name = {0};
    struct frame place = {0};
    at = scan_digits(SCAN(at, "<frame id=\""), &id);
    at = scan_value(SCAN(at, "\" name=\""), end, &name.value);
    at = SCAN(scan_hex(SCAN(at, " addr=\"0x"), &place.address), "\"");
    at = scan_place(backlog, at, &place);
    if (at == NULL || name.value.length == 0 || backlog->ids_are_unordered ||
        id < backlog->settled_below || id >= backlog->ids.packed.count) {
        return NULL;
    }
    backlog_add_frame(backlog, (uint32_t)id, xml_value(&name), place);
    return at;
}

void frames_read_usual(struct backlog *backlog, struct xml_reader *xml)
{
    for (const char *at = xml->next; at != NULL;) {
        xml->next = read_refs(backlog, at, xml->end);
        at = read_definition(backlog, xml->next, xml->end);
    }
}
