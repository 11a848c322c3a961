#include "report/info.h"

#include <inttypes.h>

#include "base/memory.h"
#include "query/ownership.h"

struct image_use {
    const struct profile *profile;
    const struct image *image;
    int64_t named; // Distinct frames.
    int64_t unnamed;
    bool has_lines;
    bool is_system;
};

struct info {
    const struct profile *profile;
    ARRAY(struct image_use) images; // One for each build, the user's own first.
};

static struct value text_of(const struct profile *profile, string_id id)
{
    return value_text(profile_text(profile, id));
}

static struct section *add_grid(struct report *report, const char *key, const char *title,
                                const struct table_column *columns, size_t count)
{
    struct section *table = document_table(&report->document, key, title, columns, count);
    table->is_grid = true;
    return table;
}

static void announce_rest(struct report *report, size_t rest, const char *noun)
{
    if (rest > 0) {
        document_line(&report->document, "(%s; --json lists all)",
                      report_counted(report, (int64_t)rest, noun, NULL));
    }
}

static void add_files(struct report *report, const struct profile *profile)
{
    static const struct table_column columns[] = {{"format", "Format", COLUMN_TEXT},
                                                  {"file", "File", COLUMN_CODE}};
    struct section *table = add_grid(report, "files", "FILES", columns, COUNT_OF(columns));
    size_t shown = SMALLER(profile->origins.count, report->detail.max_rows);
    for (size_t i = 0; i < shown; i++) {
        struct value *values = document_row(&report->document, table, FOR_ALL)->values;
        values[0] = value_text(profile->origins.items[i].format);
        values[1] = text_of(profile, profile->origins.items[i].name);
    }
    announce_rest(report, profile->origins.count - shown, "more file");
}

/// A run that took its conditions from a toc, or that joined another, is listed only once.
static bool is_listed(const struct profile *profile, size_t index)
{
    const struct run *run = &profile->runs.items[index];
    for (size_t i = 0; i < profile->runs.count && !run->is_toc; i++) {
        const struct run *toc = &profile->runs.items[i];
        if (toc->is_toc && toc->position == run->position &&
            toc->conditions.duration_ns == run->conditions.duration_ns) {
            return false;
        }
    }
    return run->recording == index;
}

static void add_runs(struct report *report, const struct profile *profile)
{
    static const struct table_column columns[] = {
        {"number", "Run", COLUMN_NUMBER},
        {"duration_ns", "Duration", COLUMN_NUMBER},
        {"process", "Process", COLUMN_CODE},
        {"pid", "Pid", COLUMN_NUMBER},
        {"template", "Template", COLUMN_TEXT},
        {"platform", "Platform", COLUMN_TEXT},
        {"os_version", "Version", COLUMN_TEXT},
        {"recorder", "Recorder", COLUMN_TEXT},
        {"sampler"},
        {"cpu"},
        {"cores"},
        {"load"},
        {NULL, "Machine", COLUMN_TEXT},
    };
    struct document *document = &report->document;
    struct section *table = add_grid(report, "runs", "RUNS", columns, COUNT_OF(columns));
    size_t rest = 0;
    for (size_t i = 0; i < profile->runs.count; i++) {
        if (!is_listed(profile, i) ||
            (table->rows.count == report->detail.max_rows && ++rest > 0)) {
            continue;
        }
        const struct conditions *conditions = &profile->runs.items[i].conditions;
        struct value *values = document_row(document, table, FOR_ALL)->values;
        values[0] = value_count(document, profile->runs.items[i].number);
        values[1] = value_duration(document, conditions->duration_ns);
        values[2] = text_of(profile, conditions->target_name);
        values[3] = value_count(document, conditions->target_pid);
        values[4] = text_of(profile, conditions->template_name);
        values[5] = text_of(profile, conditions->platform);
        values[6] = text_of(profile, conditions->os_version);
        values[7] = text_of(profile, conditions->recorder);
        values[8] = text_of(profile, conditions->sampler);
        values[10] = value_count(document, conditions->core_count);
        if (conditions->sampler.index != 0) {
            values[9] = text_of(profile, conditions->model);
            values[11] = value_real(document, (double)conditions->load_hundredths / 100, 2);
            values[12] = value_text(document_printf(
                document, "%s, %s, load %s", profile_text(profile, conditions->model),
                report_counted(report, conditions->core_count, "core", NULL), values[11].shown));
        }
    }
    announce_rest(report, rest, "more run");
}

static void fill_table(struct document *document, const struct profile *profile,
                       const struct table *table, struct value *values)
{
    values[0] = value_count(document, profile->runs.items[table->run].number);
    values[1] = text_of(profile, table->name);
    values[2] = value_count(document, table->row_count);
    if (table->has_stacks) {
        int64_t samples = 0;
        for (size_t i = 0; i < table->samples.count; i++) {
            samples += table_count_at(table, i);
        }
        values[3] = value_count(document, table->has_counts ? samples : UNKNOWN);
        values[4] = value_weight(document, table->weight, table->unit);
        values[5] = value_text(unit_name(table->unit));
    }
}

static void add_tables(struct report *report, const struct profile *profile)
{
    static const struct table_column columns[] = {
        {"run", "Run", COLUMN_NUMBER},       {"name", "Table", COLUMN_CODE},
        {"rows", "Rows", COLUMN_NUMBER},     {"samples", "Samples", COLUMN_NUMBER},
        {"weight", "Weight", COLUMN_NUMBER}, {"unit"},
    };
    struct document *document = &report->document;
    struct section *section = add_grid(report, "tables", "TABLES", columns, COUNT_OF(columns));
    CLEANUP(key_table_deinit) struct key_table seen = {0};
    CLEANUP(buffer_deinit) struct buffer unread = {0};
    size_t shown = SMALLER(profile->tables.count, report->detail.max_rows);
    for (size_t i = 0; i < profile->tables.count; i++) {
        if (profile->tables.items[i].row_count != UNKNOWN) {
            key_table_intern(&seen, profile->tables.items[i].name.index);
        }
    }
    for (size_t i = 0; i < shown; i++) {
        const struct table *table = &profile->tables.items[i];
        bool was_read = table->row_count != UNKNOWN;
        fill_table(document, profile, table,
                   document_row(document, section, was_read ? FOR_ALL : FOR_PROGRAMS)->values);
        size_t known = seen.keys.count;
        if (key_table_intern(&seen, table->name.index) == known) {
            buffer_separate(&unread, ", ");
            buffer_append(&unread, profile_str(profile, table->name));
        }
    }
    if (unread.length > 0) {
        document_line(document, "Listed, but not read: %s", buffer_text(&unread));
    }
    announce_rest(report, profile->tables.count - shown, "more table");
}

static void add_images(struct report *report, const struct info *info)
{
    static const struct table_column columns[] = {
        {"symbols", "Symbols", COLUMN_TEXT},
        {"has_symbols"},
        {"has_lines"},
        {"system"},
        {"uuid", "UUID", COLUMN_TEXT},
        {"architecture", "Arch", COLUMN_TEXT},
        {"load_address"},
        {"name", "Image", COLUMN_CODE},
    };
    struct document *document = &report->document;
    struct section *table = add_grid(report, "images", "IMAGES", columns, COUNT_OF(columns));
    size_t shown = 0;
    for (size_t i = 0; i < SMALLER(info->images.count, report->detail.max_rows); i++) {
        const struct image_use *use = &info->images.items[i];
        bool is_sampled = use->named + use->unnamed > 0;
        shown += is_sampled;
        struct value *values =
            document_row(document, table, is_sampled ? FOR_ALL : FOR_PROGRAMS)->values;
        if (is_sampled) {
            values[0] = value_text(use->named == 0    ? "none"
                                   : use->unnamed > 0 ? "some"
                                   : use->has_lines   ? "lines"
                                                      : "names");
            values[1] = value_bool(use->named > 0);
            values[2] = value_bool(use->has_lines);
        }
        values[3] = value_bool(use->is_system);
        values[4] = text_of(info->profile, use->image->build_id);
        values[5] = text_of(info->profile, use->image->architecture);
        if (use->image->load_address != 0) {
            values[6] = value_unsigned(document, use->image->load_address);
        }
        values[7] = text_of(info->profile, use->image->name);
    }
    announce_rest(report, info->images.count - shown, "more image");
}

static void build(struct report *report, void *context)
{
    const struct info *info = context;
    const struct profile *profile = info->profile;
    add_files(report, profile);
    add_runs(report, profile);
    add_tables(report, profile);
    add_images(report, info);
    warning_add_all(&report->document.warnings, &profile->warnings);
    for (size_t i = 0; i < profile->tables.count; i++) {
        if (profile->tables.items[i].samples.count > 0) {
            report_next(report, "summary", NULL, 0);
            break;
        }
    }
}

static int compare_images(const void *left, const void *right)
{
    const struct image_use *a = left;
    const struct image_use *b = right;
    int order = COMPARE(a->is_system, b->is_system);
    order = order != 0 ? order
                       : str_compare(profile_str(a->profile, a->image->name),
                                     profile_str(a->profile, b->image->name));
    return order != 0 ? order : COMPARE(a->image, b->image);
}

static void gather_images(struct info *info)
{
    const struct profile *profile = info->profile;
    CLEANUP(key_table_deinit) struct key_table builds = {0};
    CLEANUP(memory_release) uint32_t *build_of = memory_allocate(profile->images.count, 4);
    for (size_t i = 1; i < profile->images.count; i++) {
        const struct image *image = &profile->images.items[i];
        build_of[i] = key_table_intern(&builds, key_pair(image->name.index, image->build_id.index));
        if (build_of[i] == info->images.count) {
            bool is_system = ownership_is_system_path(profile_str(profile, image->path));
            ARRAY_PUSH(&info->images, (struct image_use){profile, image, .is_system = is_system});
        }
    }
    for (size_t i = 1; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        if (frame->image.index != 0 && info->images.count > 0) {
            struct image_use *use = &info->images.items[build_of[frame->image.index]];
            bool is_unnamed = profile->functions.items[frame->function.index].is_unnamed;
            use->named += !is_unnamed;
            use->unnamed += is_unnamed;
            use->has_lines |= frame->line != 0;
        }
    }
    ARRAY_SORT(&info->images, compare_images);
}

bool info_write(const struct profile *profile, const struct report_options *options,
                struct sink *out, struct error *err)
{
    struct info info = {profile};
    gather_images(&info);
    bool written = report_write(options, build, &info, out, err);
    array_deinit(&info.images);
    return written;
}
