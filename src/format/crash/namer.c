#include "format/crash/namer.h"

#include <inttypes.h>

#include "base/utf8.h"

enum { MOST_ADDRESS_BITS = 47, FEWEST_ADDRESS_BITS = 36 };

static const char *copy_valid(struct namer *namer, struct str text)
{
    namer->scratch.length = 0;
    utf8_append_valid(&namer->scratch, text);
    return arena_copy(&namer->result->arena, buffer_str(&namer->scratch));
}

static struct known_image meet_image(struct namer *namer, const struct report_image *image,
                                     struct build_id id)
{
    static const char *const system_folders[] = {"/System/", "/usr/lib/", "/private/preboot/",
                                                 NULL};
    struct known_image known = {
        .missing = {.name = copy_valid(namer, image->name.length > 0 ? image->name : STR("???")),
                    .uuid = copy_valid(namer, str_from(build_id_text(&id).chars)),
                    .path = copy_valid(namer, image->path),
                    .is_system = str_starts_with_any(image->path, system_folders)}};
    known.wanted = (struct wanted_image){id, known.missing.name,
                                         image->path.length > 0 ? known.missing.path : NULL,
                                         .search_widely = !known.missing.is_system};
    if (id.size > 0) {
        known.symbolizer = symbol_finder_find(namer->finder, &known.wanted)->symbolizer;
    }
    known.missing.was_found = known.symbolizer != NULL;
    return known;
}

static struct known_image *find_known(struct namer *namer, const struct report_image *image)
{
    struct build_id id = {0};
    if (!build_id_parse(image->uuid, &id)) {
        id = (struct build_id){0};
    }
    namer->scratch.length = 0;
    buffer_printf(&namer->scratch, "%s/", build_id_hex(&id).chars);
    buffer_append(&namer->scratch, id.size > 0 ? STR("") : image->name);
    size_t index = string_table_intern(&namer->keys, buffer_str(&namer->scratch)).index - 1;
    if (index == namer->images.count) {
        struct known_image known = meet_image(namer, image, id);
        ARRAY_PUSH(&namer->images, known);
    }
    return &namer->images.items[index];
}

/// Apple's tools give an address in stripped code the name of the nearest export, so a name
/// without a line may be wrong. It stays only where our symbols put the same function there.
static bool says_more(const struct location *location, struct report_frame frame)
{
    const struct source_frame *outermost = &ARRAY_LAST(&location->frames);
    return outermost->function.length > 0 &&
           (!frame.has_name || outermost->file.length > 0 || location->offset != frame.offset);
}

const struct location *namer_name(struct namer *namer, const struct report_image *image,
                                  struct report_frame frame)
{
    namer->result->frame_count++;
    if (frame.has_line) {
        return NULL;
    }
    if (image == NULL) {
        namer->stray_count += !frame.has_name;
        namer->result->unnamed_count += !frame.has_name;
        return NULL;
    }
    struct known_image *known = find_known(namer, image);
    if (known->symbolizer != NULL &&
        symbolizer_lookup_loaded(known->symbolizer, frame.address, image->load_address,
                                 frame.is_return_address, &namer->location) &&
        says_more(&namer->location, frame)) {
        namer->result->changed_count++;
        return &namer->location;
    }
    known->missing.frame_count += !frame.has_name;
    namer->result->unnamed_count += !frame.has_name;
    return NULL;
}

static int compare_missing(const void *a, const void *b)
{
    const struct missing_image *x = a;
    const struct missing_image *y = b;
    int order = COMPARE(x->is_system, y->is_system);
    order = order != 0 ? order : COMPARE(y->frame_count, x->frame_count);
    order = order != 0 ? order : strcmp(x->name, y->name);
    return order != 0 ? order : strcmp(x->uuid, y->uuid);
}

void namer_finish(struct namer *namer)
{
    struct symbolicated *result = namer->result;
    const struct known_image *likeliest = NULL;
    for (size_t i = 0; i < namer->images.count; i++) {
        const struct known_image *known = &namer->images.items[i];
        if (known->missing.frame_count > 0) {
            ARRAY_PUSH(&result->missing, known->missing);
        }
        if (known->wanted.id.size > 0) {
            symbol_finder_warn_of_others(namer->finder, &known->wanted);
            if (likeliest == NULL || compare_missing(&known->missing, &likeliest->missing) < 0) {
                likeliest = known;
            }
        }
    }
    symbol_finder_warn_if_unused(namer->finder, likeliest == NULL ? NULL : &likeliest->wanted);
    ARRAY_SORT(&result->missing, compare_missing);
    if (namer->stray_count > 0) {
        warning_add(&result->warnings, SEVERITY_NOTE, "bare_addresses",
                    "%" PRIu64 " of the frames cannot be named: they lie in no image that the "
                    "report lists, as generated code and damaged stacks do",
                    namer->stray_count);
    }
}

void namer_deinit(struct namer *namer)
{
    symbol_finder_destroy(namer->finder);
    patch_deinit(&namer->patch);
    location_deinit(&namer->location);
    string_table_deinit(&namer->keys);
    array_deinit(&namer->images);
    buffer_deinit(&namer->scratch);
}

static int compare_images(const void *a, const void *b)
{
    const struct report_image *x = a;
    const struct report_image *y = b;
    return x->load_address != y->load_address ? COMPARE(x->load_address, y->load_address)
                                              : str_compare(x->uuid, y->uuid);
}

void report_images_sort(struct report_images *images)
{
    ARRAY_SORT(images, compare_images);
}

static const struct report_image *find_exactly(const struct report_images *images, uint64_t address)
{
    size_t low = 0;
    size_t high = images->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        bool is_before = address < images->items[middle].load_address;
        high = is_before ? middle : high;
        low = is_before ? low : middle + 1;
    }
    return low > 0 && address <= images->items[low - 1].last_address ? &images->items[low - 1]
                                                                     : NULL;
}

const struct report_image *report_images_find(const struct report_images *images, uint64_t address)
{
    const struct report_image *image = find_exactly(images, address);
    for (unsigned bits = MOST_ADDRESS_BITS; image == NULL && bits >= FEWEST_ADDRESS_BITS; bits--) {
        image = find_exactly(images, address & ((UINT64_C(1) << bits) - 1));
    }
    return image;
}

void append_source_line(struct buffer *out, const struct source_frame *frame)
{
    utf8_append_printable(out, str_base_name(frame->file));
    buffer_printf(out, ":%" PRIu32, frame->line);
}

void append_function(struct buffer *out, const struct source_frame *frame)
{
    utf8_append_printable(out, frame->function.length > 0 ? frame->function : STR("???"));
}
