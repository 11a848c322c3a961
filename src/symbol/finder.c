#include "symbol/finder.h"

#include "base/hash.h"
#include "base/memory.h"
#include "os/file.h"
#include "symbol/catalog.h"
#include "symbol/elf.h"
#include "symbol/places.h"

enum { MOST_LISTED = 4 };

struct search {
    struct symbol_search result;
    struct build_id id;
    const char *name;
    bool was_wide;
    size_t opened; // How many of the matches were considered for the symbolizer.
};

struct symbol_finder {
    struct warning_list *warnings;
    size_t path_count;
    struct catalog catalog; // The given files come first.
    size_t given_count;
    bool is_used; // A given file has matched, or was named in a warning.
    ARRAY(struct search *) searches;
    struct hash_index search_index; // By id.
    ARRAY(struct buffer) inflated;
    struct arena arena;
};

struct symbol_finder *symbol_finder_create(struct text_list paths, struct warning_list *warnings,
                                           struct error *err)
{
    struct symbol_finder *finder = memory_allocate(1, sizeof *finder);
    *finder = (struct symbol_finder){warnings, paths.count};
    for (size_t i = 0; i < paths.count; i++) {
        if (!catalog_add(&finder->catalog, paths.items[i], warnings, err)) {
            error_prefix(err, "--symbols");
            symbol_finder_destroy(finder);
            return NULL;
        }
    }
    finder->given_count = finder->catalog.files.count;
    for (size_t i = 0; i < finder->given_count; i++) {
        finder->catalog.files.items[i].is_given = true;
    }
    return finder;
}

void symbol_finder_destroy(struct symbol_finder *finder)
{
    if (finder == NULL) {
        return;
    }
    for (size_t i = 0; i < finder->searches.count; i++) {
        struct symbol_search *result = &finder->searches.items[i]->result;
        symbolizer_destroy(result->symbolizer);
        array_deinit(&result->matches);
        array_deinit(&result->others);
    }
    for (size_t i = 0; i < finder->inflated.count; i++) {
        buffer_deinit(&finder->inflated.items[i]);
    }
    array_deinit(&finder->inflated);
    array_deinit(&finder->searches);
    hash_index_deinit(&finder->search_index);
    catalog_deinit(&finder->catalog);
    arena_deinit(&finder->arena);
    memory_free(finder);
}

void symbol_finder_release(struct symbol_finder **finder)
{
    symbol_finder_destroy(*finder);
}

static bool open_file(struct symbol_finder *finder, const struct symbol_file *file,
                      struct object *object, struct error *err)
{
    ARRAY_PUSH(&finder->inflated, (struct buffer){0});
    return symbol_file_open(file, object, &ARRAY_LAST(&finder->inflated), err);
}

static void add_once(struct symbol_file_list *list, const struct symbol_file *file)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct symbol_file *known = &list->items[i];
        if (known->slice == file->slice && build_id_equal(&known->id, &file->id) &&
            (known->member == NULL) == (file->member == NULL) &&
            (file->member == NULL || strcmp(known->member, file->member) == 0) &&
            file_is_same(known->path, file->path)) {
            return;
        }
    }
    ARRAY_PUSH(list, *file);
}

static bool has_name(const struct symbol_file *file, const char *name)
{
    struct str own = symbol_file_name(file);
    return str_is(own, name) ||
           ((str_take_suffix(&own, ".debug") || str_take_suffix(&own, ".dbg")) &&
            str_is(own, name));
}

/// Sorts the catalog's files from `first` up to `end` into the search's matches and others.
static void sift(struct symbol_finder *finder, struct search *search, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        const struct symbol_file *file = &finder->catalog.files.items[i];
        if (build_id_equal(&file->id, &search->id)) {
            add_once(&search->result.matches, file);
            finder->is_used |= file->is_given;
        } else if (file->id.size > 0 && has_name(file, search->name)) {
            add_once(&search->result.others, file);
        }
    }
}

/// Adds the places that exist to the catalog, empties the list, and gives the first new index.
static size_t add_places(struct symbol_finder *finder, struct path_list *places)
{
    size_t first = finder->catalog.files.count;
    struct error ignored;
    for (size_t i = 0; i < places->paths.count; i++) {
        const char *path = places->paths.items[i];
        enum file_kind kind = file_kind_of(path);
        if (kind == FILE_REGULAR ||
            (kind == FILE_FOLDER && (str_ends_with(str_from(path), ".dSYM") ||
                                     str_ends_with(str_from(path), ".xcarchive")))) {
            (void)!catalog_add(&finder->catalog, path, NULL, &ignored);
        }
    }
    path_list_deinit(places);
    return first;
}

static enum symbol_quality quality_of(const struct search *search)
{
    return search->result.symbolizer == NULL ? SYMBOLS_NONE
                                             : symbolizer_quality(search->result.symbolizer);
}

static void add_object(struct symbol_finder *finder, struct search *search, struct object *object)
{
    if (search->result.symbolizer == NULL) {
        search->result.symbolizer = symbolizer_create(object, finder->warnings);
    } else {
        symbolizer_add(search->result.symbolizer, object);
    }
}

/// Opens each new match that says more than those before it. A binary knows stubs that its debug
/// file does not, so the first file without DWARF is opened in any case.
static void open_matches(struct symbol_finder *finder, struct search *search)
{
    const struct symbol_file_list *matches = &search->result.matches;
    for (; search->opened < matches->count; search->opened++) {
        const struct symbol_file *file = &matches->items[search->opened];
        bool is_first_binary = file->quality != SYMBOLS_DWARF;
        for (size_t i = 0; i < search->opened; i++) {
            is_first_binary &= matches->items[i].quality == SYMBOLS_DWARF;
        }
        if (file->quality <= quality_of(search) && !is_first_binary) {
            continue;
        }
        CLEANUP(object_deinit) struct object object = {0};
        struct error err;
        if (open_file(finder, file, &object, &err)) {
            add_object(finder, search, &object);
        } else {
            warning_add(finder->warnings, SEVERITY_WARNING, "damaged_symbols", "%s", err.message);
        }
    }
}

static void look_in(struct symbol_finder *finder, struct search *search, struct path_list *places)
{
    size_t first = add_places(finder, places);
    sift(finder, search, first, finder->catalog.files.count);
    open_matches(finder, search);
}

/// Without a build id, the link's checksum tells whether a file is of the same build.
static void look_for_checksum(struct symbol_finder *finder, struct search *search,
                              struct debug_link link, size_t first)
{
    for (size_t i = 0; i < finder->catalog.files.count && quality_of(search) != SYMBOLS_DWARF;
         i++) {
        const struct symbol_file *file = &finder->catalog.files.items[i];
        CLEANUP(object_deinit) struct object object = {0};
        struct error ignored;
        if ((!file->is_given && i < first) || !str_equal(symbol_file_name(file), link.name) ||
            !open_file(finder, file, &object, &ignored)) {
            continue;
        }
        finder->is_used |= file->is_given;
        if (elf_checksum(&object) == link.checksum) {
            add_object(finder, search, &object);
        } else if (!file_is_same(file->path, symbolizer_object(search->result.symbolizer)->path)) {
            warning_add(finder->warnings, SEVERITY_WARNING, "wrong_build",
                        "%s was not used: its checksum is %08x, but %s needs %08x", file->path,
                        elf_checksum(&object), search->name, link.checksum);
        }
    }
}

static void look_nearby(struct symbol_finder *finder, struct search *search, const char *path)
{
    struct path_list places = {0};
    struct debug_link link = {STR("")};
    if (path != NULL) {
        places_beside(path, &places);
    }
    if (search->result.symbolizer != NULL) {
        struct object *binary = symbolizer_best_object(search->result.symbolizer);
        link = elf_debug_link(binary);
        places_beside(binary->path, &places);
        places_of_link(binary->path, link.name, &places);
    }
    places_of_build_id(&search->id, &places);
    size_t first = finder->catalog.files.count;
    look_in(finder, search, &places);
    if (search->id.size == 0 && link.name.length > 0) {
        look_for_checksum(finder, search, link, first);
    }
}

static void look_widely(struct symbol_finder *finder, struct search *search, const char *path)
{
    struct path_list places = {0};
    search->was_wide = true;
    places_of_xcode(search->name, path, &places);
    look_in(finder, search, &places);
    static const char *const without_dsyms[] = {"/System/", "/usr/lib/", NULL};
    if (quality_of(search) != SYMBOLS_DWARF &&
        (path == NULL || !str_starts_with_any(str_from(path), without_dsyms))) {
        places_in_spotlight(&search->id, &places);
        look_in(finder, search, &places);
    }
}

static void look_for_supplement(struct symbol_finder *finder, struct symbolizer *symbolizer)
{
    struct object *debug = symbolizer_best_object(symbolizer);
    struct cursor in = {object_section_bytes(debug, ".gnu_debugaltlink")};
    struct str link = cursor_string(&in);
    struct build_id id = build_id_from_bytes(cursor_bytes(&in, cursor_left(&in)));
    if (id.size == 0) {
        return;
    }
    struct path_list places = {0};
    places_of_link(debug->path, link, &places);
    places_of_build_id(&id, &places);
    add_places(finder, &places);
    for (size_t i = 0; i < finder->catalog.files.count; i++) {
        const struct symbol_file *file = &finder->catalog.files.items[i];
        CLEANUP(object_deinit) struct object object = {0};
        struct error ignored;
        if (build_id_equal(&file->id, &id) && open_file(finder, file, &object, &ignored)) {
            finder->is_used |= file->is_given;
            symbolizer_add_supplement(symbolizer, &object);
            return;
        }
    }
    warning_add(finder->warnings, SEVERITY_WARNING, "missing_object",
                "%s keeps some names in %.*s, which cannot be found; give it with --symbols",
                debug->path, STR_ARGS(link));
}

/// Without a match, `probe` is left where a search for `id` belongs.
static struct search *probe_searches(struct symbol_finder *finder, const struct build_id *id,
                                     struct hash_probe *probe)
{
    *probe = hash_index_probe(&finder->search_index, hash_bytes(id->bytes, id->size));
    for (uint32_t i = 0; hash_index_next(&finder->search_index, probe, &i);) {
        if (build_id_equal(&finder->searches.items[i]->id, id)) {
            return finder->searches.items[i];
        }
    }
    return NULL;
}

static struct search *known_search(struct symbol_finder *finder, const struct build_id *id)
{
    struct hash_probe probe;
    return probe_searches(finder, id, &probe);
}

static struct search *add_search(struct symbol_finder *finder, struct build_id id, struct str name)
{
    struct search *search = arena_allocate(&finder->arena, 1, sizeof *search);
    *search = (struct search){.id = id, .name = arena_copy(&finder->arena, name)};
    struct hash_probe probe;
    if (probe_searches(finder, &id, &probe) == NULL) {
        hash_index_insert(&finder->search_index, probe, finder->searches.count);
    }
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers
    ARRAY_PUSH(&finder->searches, search);
    return search;
}

/// Goes on from the given files to ever farther places, until one has DWARF.
static void run_search(struct symbol_finder *finder, struct search *search,
                       const struct wanted_image *wanted)
{
    sift(finder, search, 0, finder->given_count);
    open_matches(finder, search);
    if (wanted->path != NULL && file_kind_of(wanted->path) == FILE_REGULAR) {
        struct path_list places = {0};
        ARRAY_PUSH(&places.paths, wanted->path);
        look_in(finder, search, &places);
    }
    if (quality_of(search) != SYMBOLS_DWARF) {
        look_nearby(finder, search, wanted->path);
    }
    if (quality_of(search) == SYMBOLS_DWARF) {
        look_for_supplement(finder, search->result.symbolizer);
    }
}

const struct symbol_search *symbol_finder_find(struct symbol_finder *finder,
                                               const struct wanted_image *wanted)
{
    static const struct symbol_search nothing = {0};
    if (wanted->id.size == 0) {
        return &nothing;
    }
    struct search *search = known_search(finder, &wanted->id);
    if (search == NULL) {
        search = add_search(finder, wanted->id, str_from(wanted->name == NULL ? "" : wanted->name));
        run_search(finder, search, wanted);
    }
    if (wanted->search_widely && !search->was_wide && search->id.size == UUID_SIZE &&
        quality_of(search) < SYMBOLS_DEBUG_MAP) {
        look_widely(finder, search, wanted->path);
    }
    return &search->result;
}

struct symbolizer *symbol_finder_open(struct symbol_finder *finder, const char *path,
                                      const char *architecture, struct error *err)
{
    size_t first = finder->catalog.files.count;
    if (!catalog_add(&finder->catalog, path, finder->warnings, err)) {
        return NULL;
    }
    struct symbol_file file;
    CLEANUP(object_deinit) struct object object = {0};
    if (!catalog_choose(&finder->catalog, first, path, architecture, &file, err)) {
        return NULL;
    }
    struct search *search = known_search(finder, &file.id);
    if (search != NULL && search->result.symbolizer != NULL && quality_of(search) >= file.quality) {
        return search->result.symbolizer;
    }
    if (!open_file(finder, &file, &object, err)) {
        return NULL;
    }
    search = search != NULL ? search : add_search(finder, file.id, symbol_file_name(&file));
    add_object(finder, search, &object);
    add_once(&search->result.matches, &file);
    search->opened = search->result.matches.count;
    run_search(finder, search, &(struct wanted_image){0});
    return search->result.symbolizer;
}

static void warn_of_files(struct symbol_finder *finder, const struct wanted_image *wanted,
                          const struct symbol_file *files, size_t count)
{
    CLEANUP(buffer_deinit) struct buffer found = {0};
    for (size_t i = 0; i < SMALLER(count, MOST_LISTED); i++) {
        buffer_separate(&found, ", ");
        buffer_printf(&found, "%s (%s) in %s",
                      files[i].id.size == 0 ? "none" : build_id_text(&files[i].id).chars,
                      files[i].architecture, files[i].path);
    }
    if (count > MOST_LISTED) {
        buffer_printf(&found, " and %zu more", count - MOST_LISTED);
    }
    warning_add(
        finder->warnings, SEVERITY_WARNING, "wrong_build", "%s needs %s %s; %s%s", wanted->name,
        wanted->id.size == UUID_SIZE ? "UUID" : "build id", build_id_text(&wanted->id).chars,
        count == 0 ? "--symbols names no binary or dSYM" : "not used, being of another build: ",
        buffer_text(&found));
}

void symbol_finder_warn_of_others(struct symbol_finder *finder, const struct wanted_image *wanted)
{
    const struct search *search = known_search(finder, &wanted->id);
    if (search == NULL) {
        return;
    }
    CLEANUP(array_deinit) struct symbol_file_list better = {0};
    for (size_t i = 0; i < search->result.others.count; i++) {
        const struct symbol_file *other = &search->result.others.items[i];
        // A Mac's /usr/bin/yes is no other build of the one on Linux.
        bool is_better = other->quality > quality_of(search) &&
                         (other->is_given || other->id.size == search->id.size);
        if (is_better || (other->is_given && search->result.symbolizer == NULL)) {
            ARRAY_PUSH(&better, *other);
            finder->is_used |= other->is_given;
        }
    }
    if (better.count > 0) {
        warn_of_files(finder, wanted, better.items, better.count);
    }
}

void symbol_finder_warn_if_unused(struct symbol_finder *finder, const struct wanted_image *wanted)
{
    if (finder->path_count == 0 || finder->is_used) {
        return;
    }
    if (wanted != NULL && wanted->id.size > 0) {
        warn_of_files(finder, wanted, finder->catalog.files.items, finder->given_count);
    } else {
        warning_add(finder->warnings, SEVERITY_NOTE, "unused_symbols",
                    "--symbols was not used: it matches no UUID or build id that the input gives");
    }
}
