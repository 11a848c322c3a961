#include "format/via_xctrace.h"

#include <inttypes.h>

#include "format/instruments/kinds.h"
#include "format/xctrace/export_stream.h"
#include "format/xctrace/xctrace.h"
#include "os/file.h"
#include "os/xctrace.h"

enum { ATTEMPTS = 3, STATUS_UNSAVED = 10, STATUS_SIGNAL = 128 };

struct driver {
    const struct import_options *options;
    struct profile *profile;
    struct argv argv; // Up to and including the input.
    struct arena arena;
};

static void driver_deinit(struct driver *driver)
{
    array_deinit(&driver->argv);
    arena_deinit(&driver->arena);
}

static bool has_samples_since(const struct profile *profile, size_t first_table)
{
    for (size_t i = first_table; i < profile->tables.count; i++) {
        if (profile->tables.items[i].samples.count > 0) {
            return true;
        }
    }
    return false;
}

enum outcome { EXPORT_DONE, EXPORT_CRASHED, EXPORT_FAILED };

static enum outcome explain(struct export_run *run, int status, const char *what, struct error *err)
{
    CLEANUP(buffer_deinit) struct buffer said = {0};
    export_run_message(run, &said);
    const char *remedy = status == STATUS_UNSAVED
                             ? "the recording was cut off before it was saved, so record again"
                             : "see whether Instruments opens the bundle, and whether "
                               "`xcode-select -p` names a whole Xcode";
    error_format(err, status == STATUS_UNSAVED ? ERROR_INPUT : ERROR_SYSTEM,
                 "xctrace %s with status %d while exporting %s, and said %s%s%s; %s",
                 status > STATUS_SIGNAL ? "crashed" : "ended early", status, what,
                 said.length > 0 ? "\"" : "nothing", buffer_text(&said),
                 said.length > 0 ? "\"" : "", remedy);
    return status > STATUS_SIGNAL || status == 0 ? EXPORT_CRASHED : EXPORT_FAILED;
}

static bool was_truncated_since(const struct profile *profile, size_t first_warning)
{
    for (size_t i = first_warning; i < profile->warnings.all.count; i++) {
        if (strcmp(profile->warnings.all.items[i].code, "truncated") == 0) {
            return true;
        }
    }
    return false;
}

static enum outcome export_once(struct driver *driver, const char *what, struct error *err)
{
    struct profile *profile = driver->profile;
    size_t first_warning = profile->warnings.all.count;
    CLEANUP(export_run_deinit)
    struct export_run run = {.progress = driver->options->progress, .what = what};
    if (!export_run_start(&run, driver->argv.items, err)) {
        return EXPORT_FAILED;
    }
    CLEANUP(source_deinit) struct source source = {0};
    bool is_export = source_init_stream(&source, what, export_run_stream(&run), err) &&
                     xctrace_importer.detect(&source);
    bool was_read = is_export && xctrace_importer.read(&source, driver->options, profile, err);
    int status = child_wait(&run.child);
    if (status != 0 || !is_export || was_truncated_since(profile, first_warning)) {
        return explain(&run, status, what, err);
    }
    if (!was_read) {
        error_prefix(err, "xctrace's export of %s", what);
    }
    return was_read ? EXPORT_DONE : EXPORT_FAILED;
}

/// Exports `xpath`, or the toc if that is NULL. Samples from a last attempt that crashed part-way
/// are kept, as those of any cut-off file are.
static bool export_retrying(struct driver *driver, const char *xpath, const char *what,
                            struct error *err)
{
    struct profile *profile = driver->profile;
    size_t common_words = driver->argv.count;
    ARRAY_PUSH(&driver->argv, xpath == NULL ? "--toc" : "--xpath");
    ARRAY_PUSH(&driver->argv, xpath);
    ARRAY_PUSH(&driver->argv, NULL);
    driver->argv.count = common_words;
    struct import_mark mark = import_mark(profile);
    enum outcome outcome = EXPORT_CRASHED;
    for (int attempt = 0; attempt < ATTEMPTS && outcome == EXPORT_CRASHED; attempt++) {
        import_roll_back(profile, mark);
        outcome = export_once(driver, what, err);
    }
    if (outcome == EXPORT_CRASHED && has_samples_since(profile, mark.tables)) {
        warning_add(&profile->warnings, SEVERITY_WARNING, "xctrace_failed", "%d times, %s",
                    ATTEMPTS, err->message);
        return true;
    }
    if (outcome != EXPORT_DONE) {
        import_roll_back(profile, mark);
    }
    return outcome == EXPORT_DONE;
}

static bool is_listed(const struct profile *profile, uint32_t toc_run, const char *name)
{
    for (size_t i = 0; i < profile->tables.count; i++) {
        const struct table *table = &profile->tables.items[i];
        if (table->run == toc_run && str_is(profile_str(profile, table->name), name)) {
            return true;
        }
    }
    return false;
}

/// Does nothing if the toc does not list the table for that run.
static bool export_table(struct driver *driver, uint32_t toc_run, const char *name,
                         struct error *err)
{
    if (!is_listed(driver->profile, toc_run, name)) {
        return true;
    }
    const char *xpath = arena_printf(
        &driver->arena, "/trace-toc/run[@number=\"%" PRIu32 "\"]/data/table[@schema=\"%s\"]",
        driver->profile->runs.items[toc_run].number, name);
    return export_retrying(driver, xpath, name, err);
}

/// The tables on memory are details of tracks.
static bool export_details(struct driver *driver, uint32_t toc_run, struct error *err)
{
    static const struct {
        const char *track;
        const char *detail;
    } details[] = {{"Allocations", "Statistics"},
                   {"Allocations", "Allocations List"},
                   {"Leaks", "Leaks"},
                   {"VM Tracker", "Regions Map"}};
    struct profile *profile = driver->profile;
    for (size_t i = 0; i < COUNT_OF(details); i++) {
        if (!is_listed(profile, toc_run, details[i].detail)) {
            continue;
        }
        const char *xpath =
            arena_printf(&driver->arena,
                         "/trace-toc/run[@number=\"%" PRIu32
                         "\"]/tracks/track[@name=\"%s\"]/details/detail[@name=\"%s\"]",
                         profile->runs.items[toc_run].number, details[i].track, details[i].detail);
        struct import_mark mark = import_mark(profile);
        if (!export_retrying(driver, xpath, details[i].detail, err)) {
            return false;
        }
        // An empty one is read as Leaks, and here we know what it is.
        if (profile->heaps.count > mark.heaps && ARRAY_LAST(&profile->heaps).source == HEAP_LEAKS) {
            profile->warnings.all.count = ARRAY_LAST(&profile->heaps).entries.count == 0
                                              ? mark.warnings
                                              : profile->warnings.all.count;
            if (strcmp(details[i].detail, "Leaks") != 0) {
                import_roll_back(profile, mark);
            }
        }
    }
    return true;
}

static bool export_tables(struct driver *driver, uint32_t toc_run, struct error *err)
{
    struct profile *profile = driver->profile;
    unsigned wants = driver->options->wants;
    size_t first_table = profile->tables.count;
    const char *chosen = driver->options->table;
    if (chosen != NULL && !export_table(driver, toc_run, chosen, err)) {
        return false;
    }
    for (size_t i = 0; chosen == NULL && i < COUNT_OF(table_kinds) && (wants & WANT_SAMPLES) != 0 &&
                       !has_samples_since(profile, first_table);
         i++) {
        if (table_kinds[i].want == WANT_SAMPLES &&
            !export_table(driver, toc_run, table_kinds[i].name, err)) {
            return false;
        }
    }
    for (size_t i = 0; i < COUNT_OF(table_kinds); i++) {
        struct error failure = {0};
        if (table_kinds[i].want != WANT_SAMPLES && (wants & table_kinds[i].want) != 0 &&
            !export_table(driver, toc_run, table_kinds[i].name, &failure)) {
            warning_add(&profile->warnings, SEVERITY_WARNING, "xctrace_failed",
                        "the table %s could not be read: %s", table_kinds[i].name, failure.message);
        }
    }
    return (wants & WANT_ALLOCATIONS) == 0 || export_details(driver, toc_run, err);
}

static bool check_usable(struct driver *driver, const char *path, const char *reason,
                         struct error *err)
{
    if (!xctrace_find(&driver->argv)) {
        return reason == NULL
                   ? error_set(err, ERROR_SYSTEM,
                               "--via-xctrace needs xctrace, which comes with Xcode and is not in "
                               "PATH; leave the option out to read the bundle directly")
                   : error_set(
                         err, ERROR_INPUT,
                         "%s, and xctrace is not at hand. On a Mac with Xcode, run this again "
                         "or export with: " XCTRACE_EXPORT_EXAMPLE,
                         reason);
    }
    return file_kind_of(path) == FILE_FOLDER ||
           error_set(err, ERROR_INPUT,
                     "%s%sxctrace reads only a bundle's folder, so unzip it first",
                     reason == NULL ? "" : reason, reason == NULL ? "" : ", and ");
}

bool bundle_read_through_xctrace(const char *path, const char *reason,
                                 const struct import_options *options, struct profile *profile,
                                 struct error *err)
{
    CLEANUP(driver_deinit) struct driver driver = {options, profile};
    reason =
        reason == NULL ? NULL : arena_copy(&driver.arena, str_from(reason)); // May be in `err`.
    if (!check_usable(&driver, path, reason, err)) {
        return false;
    }
    ARRAY_PUSH(&driver.argv, "export");
    ARRAY_PUSH(&driver.argv, "--input");
    ARRAY_PUSH(&driver.argv, arena_printf(&driver.arena, "%s%s", path[0] == '-' ? "./" : "", path));
    size_t first_run = profile->runs.count;
    if (!export_retrying(&driver, NULL, "the toc", err)) {
        return false;
    }
    size_t first_table = profile->tables.count;
    size_t first_heap = profile->heaps.count;
    bool found = false;
    for (size_t run = profile->runs.count; run-- > first_run;) {
        bool is_wanted = options->run != 0 ? profile->runs.items[run].number == options->run
                                           : (options->wants & WANT_CONTENTS) != 0 ||
                                                 (!has_samples_since(profile, first_table) &&
                                                  profile->heaps.count == first_heap);
        found |= is_wanted;
        if (is_wanted && !export_tables(&driver, (uint32_t)run, err)) {
            return false;
        }
    }
    if (!found && options->run != 0) {
        return error_set(err, ERROR_USAGE,
                         "there is no run %" PRIu32 "; `tracegist info` lists the runs",
                         options->run);
    }
    warning_add(&profile->warnings, SEVERITY_NOTE, "via_xctrace", "%s was read through xctrace%s%s",
                path, reason == NULL ? "" : ": ", reason == NULL ? "" : reason);
    return true;
}
