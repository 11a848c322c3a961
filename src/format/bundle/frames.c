#include "format/bundle/frames.h"

#include "format/importer.h"

enum { MAX_POOLED_FRAMES = 50000000 };

void frame_finder_deinit(struct frame_finder *finder)
{
    for (size_t i = 0; i < finder->known.count; i++) {
        key_table_deinit(&finder->known.items[i].addresses);
        array_deinit(&finder->known.items[i].spans);
    }
    array_deinit(&finder->known);
    array_deinit(&finder->pool);
    key_table_deinit(&finder->stored_names);
    array_deinit(&finder->names);
    array_deinit(&finder->scratch);
    address_spaces_deinit(&finder->spaces);
}

/// Demangles each name once, however many addresses it has.
static string_id readable_name(struct frame_finder *finder, struct str stored)
{
    uint32_t index = key_table_intern(&finder->stored_names, (uintptr_t)stored.chars);
    if (index == finder->names.count) {
        ARRAY_PUSH(&finder->names, import_name(finder->spaces.run->profile, stored));
    }
    return finder->names.items[index];
}

static void add_frame(struct frame_finder *finder, struct frame frame, struct archived_frame place)
{
    struct profile *profile = finder->spaces.run->profile;
    string_id module = profile->images.items[frame.image.index].name;
    frame.function =
        place.name.length == 0
            ? profile_intern_address(profile, frame.address, module)
            : profile_intern_function(profile, readable_name(finder, place.name), module);
    frame.file = profile_intern(profile, place.file);
    frame.line = place.line > MAX_LINE || place.file.length == 0 ? 0 : place.line & MAX_LINE;
    ARRAY_PUSH(&finder->pool, profile_intern_frame(profile, frame));
}

static void add_old_frame(struct frame_finder *finder, struct frame frame, struct old_place place)
{
    struct profile *profile = finder->spaces.run->profile;
    if (frame.image.index == 0 && place.symbol.image_name.length > 0) {
        struct image image = {.name = profile_intern(profile, place.symbol.image_name)};
        image.path = profile_intern(profile, place.symbol.image_path);
        frame.image = profile_intern_image(profile, image);
    }
    add_frame(finder, frame,
              (struct archived_frame){place.symbol.name, place.symbol.file,
                                      (uint32_t)SMALLER(place.line, UINT32_MAX)});
}

/// Leaves the frames that the image's archive has for the instruction in `scratch`.
static bool look_up(struct frame_finder *finder, const struct loaded_image *image,
                    const struct code_range *code, uint64_t instruction, struct error *err)
{
    struct symbol_archive archive = {0};
    if (!symbol_library_find(finder->spaces.library, image->uuid, &archive, err)) {
        return false;
    }
    struct address_range segment = {0};
    symbol_archive_segment(&archive, code->segment, &segment.start, &segment.size);
    symbol_archive_look_up(&archive, instruction - code->range.start + segment.start,
                           &finder->scratch);
    return true;
}

static bool pool_frames(struct frame_finder *finder, struct address_space *space, uint64_t address,
                        uint64_t instruction, struct error *err)
{
    struct profile *profile = finder->spaces.run->profile;
    struct frame frame = {.address = address};
    bool is_contested = false;
    struct image_map *map = &space->images;
    const struct code_range *code = image_map_find(map, instruction, &is_contested);
    if (code == NULL) {
        map = &finder->spaces.kernel;
        code = image_map_find(map, instruction, &is_contested);
        frame.flags = code != NULL ? FRAME_KERNEL : 0;
    }
    finder->scratch.count = 0;
    if (code != NULL) {
        struct loaded_image *image = &map->images.items[code->image];
        frame.image = image_intern(image, profile);
        if (!look_up(finder, image, code, instruction, err)) {
            return false;
        }
    }
    if (is_contested) {
        warning_add(&profile->warnings, SEVERITY_WARNING, "overlapping_images",
                    "%s: another binary lay where %s did, so some of its names may be wrong",
                    import_file_name(profile),
                    profile_text(profile, profile->images.items[frame.image.index].name));
    }
    struct old_place old = {0};
    if (finder->scratch.count == 0) {
        old_symbols_find(&space->old_symbols, address, &old);
        add_old_frame(finder, frame, old);
    }
    for (size_t i = finder->scratch.count; i-- > 0;) {
        struct frame one = frame;
        one.flags |= i > 0 ? FRAME_EXPANDED : 0;
        add_frame(finder, one, finder->scratch.items[i]);
    }
    return finder->pool.count <= MAX_POOLED_FRAMES ||
           error_set(err, ERROR_INPUT, "it has more than the limit of %d distinct frames",
                     MAX_POOLED_FRAMES);
}

bool frame_finder_append(struct frame_finder *finder, uint32_t space, uint64_t address,
                         bool is_exact, struct frame_list *out, struct error *err)
{
    size_t table = 2 * (size_t)space + is_exact;
    if (table >= finder->known.count) {
        ARRAY_EXTEND(&finder->known, table + 1);
    }
    struct known_addresses *known = &finder->known.items[table];
    uint32_t index = key_table_intern(&known->addresses, address);
    if (index == known->spans.count) {
        uint32_t first = (uint32_t)finder->pool.count;
        bool ok = pool_frames(finder, &finder->spaces.of_pid.items[space], address,
                              is_exact ? address : address - 1, err);
        ARRAY_PUSH(&known->spans, (struct frame_span){first, (uint32_t)finder->pool.count - first});
        if (!ok) {
            return false;
        }
    }
    struct frame_span span = known->spans.items[index];
    for (uint32_t i = 0; i < span.count; i++) {
        ARRAY_PUSH(out, finder->pool.items[span.first + i]);
    }
    return true;
}
