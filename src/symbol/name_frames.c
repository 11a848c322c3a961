#include "symbol/name_frames.h"

#include "base/memory.h"
#include "profile/builder.h"
#include "profile/rewrite.h"
#include "symbol/elf.h"
#include "symbol/finder.h"

struct image_state {
    size_t frames;
    size_t unnamed;
    bool has_lines;
    bool has_inlines;
    struct symbolizer *symbolizer; // NULL if no frame can gain.
    bool revises_named;            // Frames that have a name gain lines or inlined calls.
    bool leaf_is_late;
    uint64_t load_address;
};

struct namer {
    struct profile *profile;
    struct image_state *images;
    struct location location;
};

static void namer_deinit(struct namer *namer)
{
    memory_free(namer->images);
    location_deinit(&namer->location);
}

static void survey(struct namer *namer)
{
    const struct profile *profile = namer->profile;
    for (size_t i = 1; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        struct image_state *image = &namer->images[frame->image.index];
        image->frames++;
        image->unnamed +=
            frame->line == 0 && profile->functions.items[frame->function.index].is_unnamed;
        image->has_lines |= frame->line != 0;
        image->has_inlines |= (frame->flags & (FRAME_INLINED | FRAME_EXPANDED)) != 0;
    }
}

static struct wanted_image wanted_for(const struct namer *namer, size_t index)
{
    const struct profile *profile = namer->profile;
    const struct image *image = &profile->images.items[index];
    struct wanted_image wanted = {
        .name = profile_text(profile, image->name),
        .path = image->path.index == 0 ? NULL : profile_text(profile, image->path),
        .search_widely = namer->images[index].unnamed > 0};
    (void)!build_id_parse(profile_str(profile, image->build_id), &wanted.id);
    return wanted;
}

static bool has_given_file(const struct symbol_file_list *files)
{
    for (size_t i = 0; i < files->count; i++) {
        if (files->items[i].is_given) {
            return true;
        }
    }
    return false;
}

/// `formats` are parts of importers' names, and end with NULL.
static bool has_origin(const struct profile *profile, const char *const *formats)
{
    for (size_t i = 0; i < profile->origins.count; i++) {
        if (str_contains_any(str_from(profile->origins.items[i].format), formats)) {
            return true;
        }
    }
    return false;
}

/// Instruments stores the leaf's address plus one, except in old bundles and in raw samples.
static bool has_late_leaves(const struct profile *profile)
{
    bool is_late = false;
    for (size_t i = 0; i < profile->tables.count; i++) {
        const struct table *table = &profile->tables.items[i];
        is_late |= table->has_stacks && table->samples.count > 0 &&
                   table->rank != RANK_RAW_SAMPLES &&
                   !profile->runs.items[table->run].conditions.has_exact_leaves;
    }
    return is_late && has_origin(profile, (const char *const[]){"xctrace", "bundle", NULL});
}

/// What the addresses of a profile mean depends on who wrote it.
static void place_image(struct namer *namer, size_t index, const struct object *object)
{
    const struct profile *profile = namer->profile;
    struct image_state *image = &namer->images[index];
    image->load_address = profile->images.items[index].load_address;
    if (object->format == OBJECT_MACHO) {
        // On Arm, one byte later is the same instruction.
        image->leaf_is_late =
            has_late_leaves(profile) && !str_starts_with(str_from(object->architecture), "arm");
    } else if (has_origin(profile, (const char *const[]){"pprof", NULL})) {
        // pprof gives the start of the code's mapping, less its offset in the file.
        image->load_address -= elf_code_skew(object);
    }
}

static void find_symbols(struct namer *namer, struct symbol_finder *finder, size_t index)
{
    struct image_state *image = &namer->images[index];
    struct wanted_image wanted = wanted_for(namer, index);
    const struct symbol_search *search = symbol_finder_find(finder, &wanted);
    if (image->unnamed > 0 || has_given_file(&search->others)) {
        symbol_finder_warn_of_others(finder, &wanted);
    }
    if (search->symbolizer == NULL) {
        return;
    }
    // Lines show that the recorder had symbols. Only Apple's tools then leave out inlined calls.
    const struct object *object = symbolizer_object(search->symbolizer);
    image->revises_named =
        symbolizer_quality(search->symbolizer) >= SYMBOLS_DEBUG_MAP && !image->has_inlines &&
        (!image->has_lines || (object->format == OBJECT_MACHO && has_given_file(&search->matches)));
    place_image(namer, index, object);
    image->symbolizer = image->unnamed > 0 || image->revises_named ? search->symbolizer : NULL;
}

/// Leaves the answer in `location`, and says whether it tells more than the frame does.
static bool look_up(struct namer *namer, const struct frame *frame, bool is_leaf)
{
    const struct image_state *image = &namer->images[frame->image.index];
    if (image->symbolizer == NULL || frame->address == 0) {
        return false;
    }
    const struct profile *profile = namer->profile;
    bool is_unnamed = profile->functions.items[frame->function.index].is_unnamed;
    return (is_unnamed || image->revises_named) &&
           symbolizer_lookup_loaded(image->symbolizer, frame->address, image->load_address,
                                    !is_leaf || image->leaf_is_late, &namer->location) &&
           (is_unnamed || namer->location.frames.items[0].file.length > 0);
}

static bool any_frame_gains(struct namer *namer)
{
    for (size_t i = 1; i < namer->profile->frames.count; i++) {
        const struct frame *frame = &namer->profile->frames.items[i];
        if (look_up(namer, frame, true) || look_up(namer, frame, false)) {
            return true;
        }
    }
    return false;
}

static void expand(void *context, struct frame frame, bool is_leaf, struct frame_values *out)
{
    struct namer *namer = context;
    struct profile *profile = namer->profile;
    if (!look_up(namer, &frame, is_leaf)) {
        ARRAY_PUSH(out, frame);
        return;
    }
    string_id module = profile->functions.items[frame.function.index].module;
    for (size_t i = 0; i < namer->location.frames.count; i++) {
        const struct source_frame *source = &namer->location.frames.items[i];
        bool is_inlined = i + 1 < namer->location.frames.count;
        struct frame named = frame;
        if (source->function.length > 0) {
            named.function =
                profile_intern_function(profile, profile_intern(profile, source->function), module);
        } else if (is_inlined) {
            continue;
        }
        named.file = profile_intern(profile, source->file);
        named.line = (source->line <= MAX_LINE ? source->line : 0) & MAX_LINE;
        if (is_inlined) {
            named.flags |= FRAME_EXPANDED;
        }
        ARRAY_PUSH(out, named);
    }
}

bool name_frames(struct profile *profile, struct text_list paths, struct error *err)
{
    CLEANUP(symbol_finder_release)
    struct symbol_finder *finder = symbol_finder_create(paths, &profile->warnings, err);
    if (finder == NULL) {
        return false;
    }
    CLEANUP(namer_deinit) struct namer namer = {profile};
    namer.images = memory_allocate(profile->images.count, sizeof *namer.images);
    if (profile->images.count > 1) {
        survey(&namer);
    }
    size_t neediest = 0;
    bool has_symbols = false;
    for (size_t i = 1; i < profile->images.count; i++) {
        const struct image_state *image = &namer.images[i];
        bool may_gain = image->unnamed > 0 || !(image->has_lines || image->has_inlines);
        if (image->frames > 0 && (may_gain || paths.count > 0)) {
            find_symbols(&namer, finder, i);
            has_symbols |= image->symbolizer != NULL;
            neediest =
                neediest == 0 || image->unnamed > namer.images[neediest].unnamed ? i : neediest;
        }
    }
    struct wanted_image wanted = wanted_for(&namer, neediest);
    symbol_finder_warn_if_unused(finder, namer.images[neediest].unnamed > 0 ? &wanted : NULL);
    if (has_symbols && any_frame_gains(&namer)) {
        profile_rewrite_frames(profile, expand, &namer);
    }
    return true;
}
