#include "command/load.h"

#include <inttypes.h>

#include "base/memory.h"
#include "command/cache.h"
#include "command/options.h"
#include "command/preset.h"
#include "os/file.h"
#include "profile/link.h"
#include "query/select_heaps.h"
#include "symbol/name_frames.h"

const struct option symbols_option = {
    "--symbols",     OPTION_PATH,
    "PATH",          "A dSYM, binary, folder, .xcarchive or zip with symbols.",
    .repeats = true, .is_carried = true};
static const struct option via_xctrace_option = {
    "--via-xctrace",    OPTION_FLAG,        NULL, "Have Xcode's xctrace export a .trace bundle.",
    .is_carried = true, .has_effects = true};

const struct option_group load_options = {
    "Reading", (const struct option *const[]){&symbols_option, &source_option, &via_xctrace_option,
                                              &preset_option, NULL}};

static struct import_options options_for(const struct input *input, struct request *request,
                                         const struct host *host)
{
    struct query query = options_query(request, false);
    unsigned for_window = query.during != NULL ? WANT_INTERVALS | WANT_SIGNPOSTS : 0;
    unsigned wants = input->wants != 0 ? input->wants : WANT_SAMPLES | WANT_INTERVALS;
    if (metric_is_memory(query.metric)) {
        wants = (wants & ~(unsigned)WANT_SAMPLES) | WANT_ALLOCATIONS;
    }
    return (struct import_options){
        .progress = host->progress,
        .run = query.run,
        .wants = wants | for_window,
        .window = {.has_bounds = query.has_start || query.has_end,
                   .bounds = {query.start_ns, query.has_end ? query.end_ns : INT64_MAX},
                   .is_named = query.during != NULL},
        .table = query.table,
        .via_xctrace = request_find(request, &via_xctrace_option) != NULL,
    };
}

/// Overlapping globs can name a file twice by mistake.
static bool is_repeat(struct key_table *seen, const char *path)
{
    size_t count = seen->keys.count;
    return key_table_intern(seen, file_identity(path)) < count;
}

static bool import_files(struct profile *profile, struct text_list files,
                         const struct import_options *options, struct error *err)
{
    profile_init(profile);
    CLEANUP(key_table_deinit) struct key_table seen = {0};
    for (size_t i = 0; i < files.count; i++) {
        if (is_repeat(&seen, files.items[i])) {
            warning_add(&profile->warnings, SEVERITY_NOTE, "repeated_file",
                        "%s is named more than once, and counts each time", files.items[i]);
        }
        if (!import_file(files.items[i], options, profile, err)) {
            return false;
        }
    }
    return profile_link(profile, err);
}

static bool needs_second_reading(const struct profile *profile, struct text_list files)
{
    bool awaits_window = false;
    for (size_t i = 0; i < profile->heaps.count; i++) {
        awaits_window |= profile->heaps.items[i].awaits_window;
    }
    for (size_t i = 0; i < files.count; i++) {
        enum file_kind kind = file_kind_of(files.items[i]);
        awaits_window &=
            strcmp(files.items[i], "-") != 0 && (kind == FILE_REGULAR || kind == FILE_FOLDER);
    }
    return awaits_window;
}

/// The spans of --during are known only once the signposts have been read and paired.
static bool read_again(struct profile *profile, struct text_list files, struct query query,
                       struct import_options options, struct error *err)
{
    size_t count = profile->runs.count;
    CLEANUP(memory_release) struct span_list *spans = memory_allocate(count, sizeof *spans);
    heaps_find_spans(profile, &query, spans);
    options.window.spans = spans;
    options.window.run_count = count;
    profile_deinit(profile);
    bool was_read = import_files(profile, files, &options, err);
    for (size_t i = 0; i < count; i++) {
        array_deinit(&spans[i]);
    }
    return was_read;
}

static bool read_files(struct input *input, struct request *request, struct text_list files,
                       struct host *host, struct error *err)
{
    struct profile *profile = &input->owned;
    input->profile = profile;
    struct import_options options = options_for(input, request, host);
    if (!import_files(profile, files, &options, err) ||
        (needs_second_reading(profile, files) &&
         !read_again(profile, files, options_query(request, false), options, err)) ||
        !name_frames(profile, request_texts(request, &symbols_option), err)) {
        return false;
    }
    profile_seal(profile);
    return true;
}

/// The key holds all that read_files depends on.
static void make_key(struct cache_key *key, struct request *request, struct text_list files,
                     struct import_options options)
{
    struct text_list symbols = request_texts(request, &symbols_option);
    cache_key_add(key, arena_printf(&request->arena, "%zu %d", files.count, options.via_xctrace));
    for (size_t i = 0; i < files.count + symbols.count; i++) {
        cache_key_add_file(key, i < files.count ? files.items[i] : symbols.items[i - files.count]);
    }
    buffer_printf(&key->parts, "%u %u %s", options.run, options.wants,
                  options.table == NULL ? "" : options.table);
    buffer_printf(&key->window, "%d %" PRId64 " %" PRId64, options.window.has_bounds,
                  options.window.bounds.start_ns, options.window.bounds.end_ns);
    // Other options of the query decide which spans --during means.
    for (size_t i = 0; options.window.is_named && i < request->settings.count; i++) {
        const struct setting *setting = &request->settings.items[i];
        if (setting->option->is_carried) {
            buffer_printf(&key->window, "%c%s %s", '\0', setting->option->name,
                          setting->text == NULL ? "" : setting->text);
        }
    }
}

/// True if each file is of a format whose importer reads all of it, whatever the options.
static bool was_read_whole(const struct profile *profile, struct import_options options)
{
    static const char *const formats[] = {"xctrace export", "pprof",     "folded",
                                          "perf script",    "Deep Copy", "sample report",
                                          "spindump",       NULL};
    bool is_whole = !options.via_xctrace && profile->heaps.count == 0;
    for (size_t i = 0; i < profile->origins.count; i++) {
        is_whole &= str_starts_with_any(str_from(profile->origins.items[i].format), formats);
    }
    return is_whole;
}

bool input_load(struct input *input, struct request *request, struct text_list files,
                struct host *host, struct error *err)
{
    if (host->cache == NULL) {
        return read_files(input, request, files, host, err);
    }
    CLEANUP(cache_key_deinit) struct cache_key key = {0};
    struct import_options options = options_for(input, request, host);
    make_key(&key, request, files, options);
    input->profile = cache_find(host->cache, &key);
    if (input->profile == NULL) {
        if (!read_files(input, request, files, host, err)) {
            return false;
        }
        if (was_read_whole(&input->owned, options)) {
            key.parts.length = 0;
        }
        // Only allocations are added up while they are read, and so depend on the window.
        if (input->owned.heaps.count == 0) {
            key.window.length = 0;
        }
        input->profile = cache_keep(host->cache, &key, &input->owned);
    }
    return true;
}

bool input_view(struct input *input, struct request *request, struct query query, struct host *host,
                struct error *err)
{
    input->query = query;
    return input_load(input, request, request_operands(request), host, err) &&
           view_init(&input->view, input->profile, &input->query, err);
}

void input_deinit(struct input *input)
{
    view_deinit(&input->view);
    profile_deinit(&input->owned);
}
