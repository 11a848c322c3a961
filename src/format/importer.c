#include "format/importer.h"

#include "codec/xml.h"
#include "demangle/demangle.h"
#include "format/bundle/bundle.h"
#include "format/metrickit/diagnostics.h"
#include "format/pprof/pprof.h"
#include "format/text/text.h"
#include "format/tgist/tgist.h"
#include "format/xctrace/xctrace.h"

/// The most specific comes first.
static const struct importer *const importers[] = {
    &tgist_importer,       &bundle_importer,    &xctrace_importer, &pprof_importer,
    &metrickit_importer,   &deep_copy_importer, &sample_importer,  &spindump_importer,
    &perf_script_importer, &folded_importer,
};

static bool explain_unknown(const struct source *source, struct error *err)
{
    if (source->is_folder) {
        return error_set(err, ERROR_INPUT,
                         "this is a folder, but not a .trace bundle; name the files in it");
    }
    if (str_trim(source->head).length == 0) {
        return error_set(err, ERROR_INPUT,
                         "the file is empty; the command that wrote it may have failed, so run "
                         "it again and read its errors");
    }
    struct str root = xml_first_element(source->head);
    bool is_root_cut = root.chars + root.length == source->head.chars + source->head.length;
    if (root.length > 0 && !is_root_cut) {
        return error_set(err, ERROR_INPUT,
                         "this is XML with the root <%.*s>, not an xctrace export, whose root is "
                         "<trace-query-result>; make one with: " XCTRACE_EXPORT_EXAMPLE,
                         STR_ARGS(root));
    }
    if (root.length > 0 || str_starts_with(str_trim(source->head), "<?xml")) {
        return error_set(err, ERROR_INPUT,
                         "the XML is cut off before its first element; export it again");
    }
    static const char *const crash_marks[] = {"\"bug_type\"", "\nException Type:", NULL};
    if (str_contains_any(source->head, crash_marks)) {
        return error_set(err, ERROR_INPUT,
                         "this is a crash report, not a profile; `tracegist symbolicate` names its "
                         "frames");
    }
    static const char *const binary_starts[] = {"\177ELF",          "\xCF\xFA\xED\xFE",
                                                "\xCE\xFA\xED\xFE", "\xCA\xFE\xBA\xBE",
                                                "\xCA\xFE\xBA\xBF", NULL};
    if (str_starts_with_any(source->head, binary_starts)) {
        return error_set(err, ERROR_INPUT,
                         "this is a binary, not a profile; `tracegist record` profiles a program, "
                         "and --symbols takes one for its names");
    }
    return error_set(err, ERROR_INPUT,
                     "this is no kind of profile that tracegist reads; `tracegist --help` lists "
                     "them");
}

static bool read_source(struct source *source, const struct import_options *options,
                        struct profile *profile, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(importers); i++) {
        if (importers[i]->detect(source)) {
            profile_add_origin(profile, source->name, importers[i]->name);
            return importers[i]->read(source, options, profile, err);
        }
    }
    return explain_unknown(source, err);
}

bool import_source(struct source *source, const struct import_options *options,
                   struct profile *profile, struct error *err)
{
    return read_source(source, options, profile, err) || error_wrap(err, "%s", source->name);
}

bool import_file(const char *path, const struct import_options *options, struct profile *profile,
                 struct error *err)
{
    CLEANUP(source_deinit) struct source source = {0};
    if (!source_init(&source, path, options->progress, err)) {
        return error_wrap(err, "%s", source.name);
    }
    return import_source(&source, options, profile, err);
}

struct import_mark import_mark(const struct profile *profile)
{
    return (struct import_mark){profile->runs.count,      profile->tables.count,
                                profile->intervals.count, profile->warnings.all.count,
                                profile->signposts.count, profile->heaps.count};
}

void import_roll_back(struct profile *profile, struct import_mark mark)
{
    for (; profile->tables.count > mark.tables; profile->tables.count--) {
        array_deinit(&ARRAY_LAST(&profile->tables).samples);
        array_deinit(&ARRAY_LAST(&profile->tables).counts);
    }
    profile_drop_heaps(profile, mark.heaps);
    profile->runs.count = mark.runs;
    profile->intervals.count = mark.intervals;
    profile->signposts.count = mark.signposts;
    profile->warnings.all.count = mark.warnings;
}

string_id import_name(struct profile *profile, struct str name)
{
    CLEANUP(buffer_deinit) struct buffer readable = {0};
    return profile_intern(profile, demangle(name, &readable) ? buffer_str(&readable) : name);
}

const char *import_file_name(const struct profile *profile)
{
    return profile_text(profile, ARRAY_LAST(&profile->origins).name);
}

void import_warn_truncated(struct profile *profile, const char *kept)
{
    warning_add(&profile->warnings, SEVERITY_WARNING, "truncated",
                "%s is cut off (truncated): the figures cover only %s; export or copy it again "
                "for the rest",
                import_file_name(profile), kept);
}
