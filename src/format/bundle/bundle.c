#include "format/bundle/bundle.h"

#include "base/number.h"
#include "format/bundle/conditions.h"
#include "format/bundle/tables.h"
#include "format/via_xctrace.h"
#include "os/file.h"
#include "os/xctrace.h"

struct bundle {
    const struct import_options *options;
    struct profile *profile;
    struct bundle_files files;
    struct keyed_archive form;
    struct symbol_library library;
    ARRAY(struct bundle_run) runs; // By number.
};

static void bundle_deinit(struct bundle *bundle)
{
    for (size_t i = 0; i < bundle->runs.count; i++) {
        bundle_run_deinit(&bundle->runs.items[i]);
    }
    array_deinit(&bundle->runs);
    symbol_library_deinit(&bundle->library);
    keyed_archive_deinit(&bundle->form);
    bundle_files_deinit(&bundle->files);
}

static bool folder_has(const char *folder, const char *name)
{
    CLEANUP(buffer_deinit) struct buffer path = {0};
    buffer_printf(&path, "%s/%s", folder, name);
    return file_kind_of(buffer_text(&path)) != FILE_MISSING;
}

static bool detect(const struct source *source)
{
    return source->is_folder ? folder_has(source->path, "corespace") ||
                                   folder_has(source->path, "form.template") ||
                                   folder_has(source->path, "Trace1.run")
                             : archive_is_zip(source->head);
}

/// The runs that form.template lists, or else those that have a folder.
static void gather_numbers(struct bundle *bundle, struct keyed listed, struct key_table *numbers)
{
    CLEANUP(array_deinit) struct keyed_list items = {0};
    keyed_items(listed, &items);
    for (size_t i = 0; i < items.count; i++) {
        key_table_intern(numbers, (uint32_t)keyed_integer(items.items[i], 0));
    }
    struct member_range range = bundle_starting_with(&bundle->files, "corespace/run");
    for (size_t i = range.first; i < range.end && bundle->form.root == NULL; i++) {
        struct str rest = str_from(bundle_name_at(&bundle->files, i) + strlen("corespace/run"));
        uint64_t number = 0;
        if (number_parse_decimal(str_take_until(&rest, '/'), &number) && number <= UINT32_MAX &&
            str_starts_with(rest, "core/stores/")) {
            key_table_intern(numbers, number);
        }
    }
}

static int compare_runs(const void *a, const void *b)
{
    return COMPARE(((const struct bundle_run *)a)->number, ((const struct bundle_run *)b)->number);
}

static bool find_runs(struct bundle *bundle, struct error *err)
{
    struct keyed form = keyed_archive_top(&bundle->form);
    struct keyed all = keyed_field(form, "com.apple.xray.run.data");
    CLEANUP(key_table_deinit) struct key_table numbers = {0};
    gather_numbers(bundle, keyed_field(all, "$0"), &numbers);
    for (size_t i = 0; i < SMALLER(numbers.keys.count, MAX_RUNS + 1); i++) {
        uint32_t number = (uint32_t)numbers.keys.items[i];
        ARRAY_PUSH(&bundle->runs,
                   (struct bundle_run){&bundle->files, bundle->profile, number, .form = form,
                                       .data = keyed_at(keyed_field(all, "$1"), number)});
    }
    ARRAY_SORT(&bundle->runs, compare_runs);
    for (size_t i = 0; i < bundle->runs.count; i++) {
        struct bundle_run *run = &bundle->runs.items[i];
        if (!profile_add_run(bundle->profile, run->number, &run->index, err) ||
            !bundle_run_find_stores(run, err)) {
            return false;
        }
        bundle->profile->runs.items[run->index].position = (uint32_t)i + 1;
        conditions_read_form(run);
    }
    return true;
}

static bool has_member_ending(const struct bundle *bundle, const char *end)
{
    for (size_t i = 0; i < bundle->files.archive.members.count; i++) {
        if (str_ends_with(str_from(bundle->files.archive.members.items[i].name), end)) {
            return true;
        }
    }
    return false;
}

static bool check_for_tables(struct bundle *bundle, struct error *err)
{
    bool is_old = false;
    for (size_t i = 0; i < bundle->runs.count; i++) {
        if (bundle->runs.items[i].stores.count > 0) {
            return true;
        }
        is_old |= keyed_field(bundle->runs.items[i].data, "allCores").node != NULL;
    }
    if (is_old || has_member_ending(bundle, "-sampler.data")) {
        return error_set(err, ERROR_INPUT,
                         "this bundle is too old: Instruments 7 and earlier keep samples in a "
                         "private layout, not in tables. Record again with Instruments 8 or later");
    }
    if (bundle->runs.count > 0 || has_member_ending(bundle, "/bulkstore") ||
        has_member_ending(bundle, ".atrc")) {
        return bundle_unknown(&bundle->files, err, "no run has tables where they usually are");
    }
    return error_set(err, ERROR_INPUT,
                     bundle->form.root == NULL
                         ? "the bundle has neither form.template nor a table, so its recording was "
                           "interrupted before anything was saved; record again"
                         : "the bundle has no runs and so no samples: nothing was recorded in it");
}

/// Reads the wanted run, or the last with samples. The others are only listed.
static bool read_runs(struct bundle *bundle, struct error *err)
{
    const struct import_options *options = bundle->options;
    bool wants_all = (options->wants & WANT_CONTENTS) != 0;
    CLEANUP(array_deinit) ARRAY(struct str) samples = {0};
    uint32_t chosen = options->run;
    for (size_t i = 0; i < bundle->runs.count; i++) {
        struct str name = STR("");
        if ((options->wants & WANT_SAMPLES) != 0 &&
            !tables_choose_samples(&bundle->runs.items[i], options, &name, err)) {
            return false;
        }
        ARRAY_PUSH(&samples, name);
        chosen = options->run == 0 && name.length > 0 ? bundle->runs.items[i].number : chosen;
    }
    for (size_t i = 0; i < samples.count; i++) {
        struct bundle_run *run = &bundle->runs.items[i];
        bool is_read = wants_all || chosen == 0 || run->number == chosen;
        progress_update(options->progress, import_file_name(bundle->profile), i, samples.count);
        if (!tables_read(run, &bundle->library, is_read ? samples.items[i] : STR(""),
                         is_read ? options->wants : 0, err)) {
            return false;
        }
        uniquer_deinit(&run->uniquer);
    }
    return keyed_archive_check(&bundle->form, err) || error_wrap(err, "form.template");
}

static bool read_directly(struct bundle *bundle, struct error *err)
{
    if (bundle_has(&bundle->files, "form.template")) {
        if (!bundle_read_plist(&bundle->files, "form.template", &bundle->form, err)) {
            return false;
        }
    } else {
        warning_add(&bundle->profile->warnings, SEVERITY_WARNING, "incomplete_bundle",
                    "%s lacks form.template, as after an interrupted recording. The target, the "
                    "duration, the names of binaries and some symbols are missing, and system "
                    "code cannot be told from yours",
                    import_file_name(bundle->profile));
    }
    return find_runs(bundle, err) && check_for_tables(bundle, err) && read_runs(bundle, err);
}

/// Makes ready for another attempt on the files that are open.
static void start_over(struct bundle *bundle, struct import_mark mark)
{
    struct bundle fresh = {bundle->options, bundle->profile, bundle->files};
    bundle->files = (struct bundle_files){0};
    bundle_deinit(bundle);
    *bundle = fresh;
    bundle->files.is_unknown_layout = false;
    bundle->library = (struct symbol_library){&bundle->files, bundle->profile};
    import_roll_back(bundle->profile, mark);
}

static bool has_xctrace(void)
{
    CLEANUP(array_deinit) struct argv argv = {0};
    return xctrace_find(&argv);
}

/// Only Instruments can read the events of Allocations and Leaks.
static bool read_memory(const struct source *source, const struct import_options *options,
                        struct profile *profile, struct error *err)
{
    if (!has_xctrace()) {
        return error_set(
            err, ERROR_INPUT,
            "the memory data of a bundle needs an export, and xctrace is not at hand. On a Mac "
            "with Xcode, run this again or export with: " XCTRACE_MEMORY_EXAMPLE
            ". For leaks, both names are Leaks; for sites, the second is Allocations List");
    }
    return bundle_read_through_xctrace(source->name, NULL, options, profile, err);
}

static bool read_bundle(struct source *source, const struct import_options *options,
                        struct profile *profile, struct error *err)
{
    if (options->via_xctrace) {
        return bundle_read_through_xctrace(source->name, NULL, options, profile, err);
    }
    if ((options->wants & (WANT_ALLOCATIONS | WANT_SAMPLES)) == WANT_ALLOCATIONS) {
        return read_memory(source, options, profile, err);
    }
    struct import_mark mark = import_mark(profile);
    CLEANUP(bundle_deinit) struct bundle bundle = {options, profile};
    bundle.library = (struct symbol_library){&bundle.files, profile};
    if (bundle_files_init(&bundle.files, source, err) && read_directly(&bundle, err)) {
        if ((options->wants & WANT_ALLOCATIONS) == 0 || !source->is_folder ||
            !has_member_ending(&bundle, ".oa") || !has_xctrace()) {
            return true;
        }
        start_over(&bundle, mark);
        return read_memory(source, options, profile, err);
    }
    if (!bundle.files.is_unknown_layout) {
        return false;
    }
    // This is a bundle, but with a layout that we do not know.
    bool lacks_only_names = bundle.library.met_unknown;
    error_prefix(err, "the bundle's layout is unknown");
    start_over(&bundle, mark);
    if (bundle_read_through_xctrace(source->name, err->message, options, profile, err)) {
        return true;
    }
    start_over(&bundle, mark);
    bundle.library.skips_unknown = true;
    return lacks_only_names && read_directly(&bundle, err);
}

const struct importer bundle_importer = {"bundle", detect, read_bundle};
