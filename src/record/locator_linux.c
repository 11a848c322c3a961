#include "record/locator.h"

#include "format/tgist/writer.h"
#include "profile/profile.h"

enum { MAX_NAME_BYTES = 64 * 1024 };

bool locator_init(struct locator *locator, struct text_list symbol_paths, struct error *err)
{
    *locator = (struct locator){0};
    locator->finder = symbol_finder_create(symbol_paths, &locator->warnings, err);
    return locator->finder != NULL;
}

void locator_deinit(struct locator *locator)
{
    for (size_t i = 0; i < locator->binaries.count; i++) {
        if (locator->binaries.items[i].is_owned) {
            symbolizer_destroy(locator->binaries.items[i].symbolizer);
        }
    }
    symbol_finder_destroy(locator->finder);
    warning_list_deinit(&locator->warnings);
    array_deinit(&locator->binaries);
    string_table_deinit(&locator->strings);
    location_deinit(&locator->location);
    *locator = (struct locator){0};
}

void locator_start_run(struct locator *locator)
{
    string_table_deinit(&locator->strings);
    locator->image_count = 0;
    for (size_t i = 0; i < locator->binaries.count; i++) {
        locator->binaries.items[i].image = 0;
    }
}

static uint32_t put_string(struct locator *locator, struct str text, struct buffer *out)
{
    size_t next = string_table_size(&locator->strings);
    string_id id = string_table_intern(&locator->strings, str_head(text, MAX_NAME_BYTES));
    if (id.index == next) {
        size_t start = tgist_begin(out, TGIST_STRING);
        tgist_text(out, string_table_get(&locator->strings, id));
        tgist_end(out, start);
    }
    return id.index;
}

/// The file at the path may be another by now, so only a build id lets us look for more than what
/// was mapped.
static void open_symbols(struct locator *locator, const struct binary *binary,
                         struct named_binary *named)
{
    struct wanted_image wanted = {binary->object.id, str_base_name(str_from(binary->path)).chars,
                                  binary->path};
    if (wanted.id.size > 0) {
        named->symbolizer = symbol_finder_find(locator->finder, &wanted)->symbolizer;
    }
    CLEANUP(object_deinit) struct object object = {0};
    struct error ignored;
    if ((named->symbolizer == NULL ||
         symbolizer_quality(named->symbolizer) < object_symbol_quality(&binary->object)) &&
        object_init_bytes(&object, binary->path, binary->object.bytes, 0, &ignored)) {
        named->symbolizer = symbolizer_create(&object, &locator->warnings);
        named->is_owned = true;
    }
}

static struct named_binary *put_binary(struct locator *locator, const struct binary *binary,
                                       struct buffer *out)
{
    ARRAY_EXTEND(&locator->binaries, (size_t)binary->number + 1);
    struct named_binary *named = &locator->binaries.items[binary->number];
    if (named->symbolizer == NULL && binary->is_open) {
        open_symbols(locator, binary, named);
    }
    if (named->image == 0) {
        const struct object *object = &binary->object;
        uint32_t path = put_string(locator, str_from(binary->path), out);
        uint32_t id = put_string(locator, str_from(build_id_hex(&object->id).chars), out);
        uint32_t machine =
            binary->is_open ? put_string(locator, str_from(object->architecture), out) : 0;
        TGIST_PUT(out, TGIST_IMAGE, path, id, machine, object->base_address);
        named->image = ++locator->image_count;
    }
    return named;
}

static void put_marker(struct locator *locator, const struct marker *marker, struct buffer *out)
{
    uint32_t image = 0;
    if (marker->module != NULL) {
        uint32_t path = put_string(locator, str_from(marker->module), out);
        TGIST_PUT(out, TGIST_IMAGE, path, 0, 0, 0);
        image = ++locator->image_count;
    }
    uint32_t name = put_string(locator, str_from(marker->name), out);
    TGIST_PUT(out, TGIST_LOCATION, image, 0, marker->is_kernel ? TGIST_IN_KERNEL : 0, 1, name, 0,
              0);
}

void locator_put_location(struct locator *locator, const struct place *place, struct buffer *out)
{
    if (place->marker != NULL) {
        put_marker(locator, place->marker, out);
        return;
    }
    // The address in the file lies in the instruction, so that a later lookup needs no flag.
    uint64_t address = place->call.address - place->call.is_return_address;
    uint64_t fields[4 + 3 * TGIST_MAX_INLINES] = {0, address};
    size_t count = 4;
    const struct named_binary *named =
        place->call.binary == NULL ? NULL : put_binary(locator, place->call.binary, out);
    fields[0] = named == NULL ? 0 : named->image;
    struct location *location = &locator->location;
    if (named != NULL && named->symbolizer != NULL &&
        symbolizer_lookup(named->symbolizer, address, location)) {
        fields[3] = SMALLER(location->frames.count, TGIST_MAX_INLINES);
        for (size_t i = location->frames.count - fields[3]; i < location->frames.count; i++) {
            const struct source_frame *frame = &location->frames.items[i];
            fields[count++] = put_string(locator, frame->function, out);
            fields[count++] = put_string(locator, frame->file, out);
            fields[count++] = frame->line <= MAX_LINE ? frame->line : 0;
        }
    }
    tgist_put_numbers(out, TGIST_LOCATION, fields, count);
}
