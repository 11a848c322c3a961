// Choosing the runs and tables that a report reads, and explaining a profile that has none.
#include <inttypes.h>

#include "base/memory.h"
#include "query/names.h"
#include "query/select_steps.h"

#define EXPORT_COMMAND                                                                             \
    "xctrace export --input App.trace --xpath "                                                    \
    "'/trace-toc/run[@number=\"%" PRIu32 "\"]/data/table[@schema=\"%s\"]' --output samples.xml"

static bool has_samples(const struct table *table)
{
    return table->samples.count > 0;
}

static bool is_wanted(const struct selection *selection, const struct table *table)
{
    const struct profile *profile = selection->profile;
    const struct query *query = selection->query;
    return has_samples(table) && query_allows_run(query, &profile->runs.items[table->run]) &&
           (query->table == NULL || str_is(profile_str(profile, table->name), query->table));
}

static const char *const sample_tables[] = {"time-profile", "cpu-profile", "counters-profile",
                                            "time-sample"};

/// By its name alone: of a bundle's tables, only the one that was asked for has been read.
static bool is_sample_table(const struct profile *profile, const struct table *table)
{
    for (size_t i = 0; i < COUNT_OF(sample_tables); i++) {
        if (str_is(profile_str(profile, table->name), sample_tables[i])) {
            return true;
        }
    }
    return false;
}

/// The table that a toc lists and that would give the best report.
static const struct table *listed_sample_table(const struct profile *profile)
{
    for (size_t n = 0; n < COUNT_OF(sample_tables); n++) {
        for (size_t i = profile->tables.count; i-- > 0;) {
            const struct table *table = &profile->tables.items[i];
            if (table->row_count == UNKNOWN &&
                str_is(profile_str(profile, table->name), sample_tables[n])) {
                return table;
            }
        }
    }
    return NULL;
}

static bool explain_toc(const struct profile *profile, struct error *err)
{
    const struct table *table = listed_sample_table(profile);
    if (table == NULL) {
        return error_set(err, ERROR_INPUT,
                         "%s is a table of contents (toc) that lists no table of samples: they "
                         "were not recorded. Record with the Time Profiler template, then export "
                         "with: " EXPORT_COMMAND,
                         profile_file_of(profile, 0), 1, "time-profile");
    }
    return error_set(err, ERROR_INPUT,
                     "%s is only a table of contents (toc) and holds no samples. Export the "
                     "table, and pass both files: " EXPORT_COMMAND,
                     profile_file_of(profile, table->run), profile->runs.items[table->run].position,
                     profile_text(profile, table->name));
}

static bool explain_no_stacks(const struct profile *profile, const struct table *table,
                              struct error *err)
{
    return error_set(err, ERROR_INPUT,
                     "%s: the table %s has no stacks, so there are no samples to report; "
                     "`tracegist info` shows what it holds. For samples: " EXPORT_COMMAND,
                     profile_file_of(profile, table->run), profile_text(profile, table->name), 1,
                     "time-profile");
}

static bool explain_bundle(const struct profile *profile, struct error *err)
{
    for (size_t i = 0; i < profile->tables.count; i++) {
        const struct table *table = &profile->tables.items[i];
        if (is_sample_table(profile, table)) {
            return error_set(err, ERROR_INPUT,
                             "%s has no samples: the table %s was recorded but is empty. The "
                             "program was idle or ended at once, or the system did not let it be "
                             "sampled; `tracegist info` shows what else the bundle holds",
                             profile_file_of(profile, table->run),
                             profile_text(profile, table->name));
        }
    }
    return error_set(err, ERROR_INPUT,
                     "%s has no samples: they were not recorded. Record with the Time Profiler "
                     "template; `tracegist info` shows what else the bundle holds",
                     profile_text(profile, ARRAY_LAST(&profile->origins).name));
}

static bool explain_no_samples(const struct profile *profile, struct error *err)
{
    if (strcmp(ARRAY_LAST(&profile->origins).format, "bundle") == 0 &&
        !warning_list_has(&profile->warnings, "truncated")) {
        return explain_bundle(profile, err);
    }
    const struct table *read = NULL;
    for (size_t i = 0; i < profile->tables.count; i++) {
        const struct table *table = &profile->tables.items[i];
        if (table->row_count != UNKNOWN && (read == NULL || table->has_stacks)) {
            read = table;
        }
    }
    const char *file = read != NULL ? profile_file_of(profile, read->run)
                                    : profile_text(profile, ARRAY_LAST(&profile->origins).name);
    if (warning_list_has(&profile->warnings, "truncated")) {
        return error_set(err, ERROR_INPUT,
                         "%s is cut off before its first whole sample, so it could not be read; "
                         "export or copy it again",
                         file);
    }
    if (read != NULL && read->has_stacks) {
        return error_set(
            err, ERROR_INPUT, "%s: the table %s was recorded but is empty: it has no samples. %s",
            file, profile_text(profile, read->name),
            read->rank == RANK_OTHER
                ? "For CPU time, export the table time-profile"
                : "The program was idle or ended at once; record for longer, while it works");
    }
    if (read != NULL) {
        return explain_no_stacks(profile, read, err);
    }
    bool only_tocs = profile->runs.count > 0;
    for (size_t i = 0; i < profile->origins.count; i++) {
        bool has_toc = false;
        for (size_t j = 0; j < profile->runs.count; j++) {
            has_toc |= profile->runs.items[j].origin == i && profile->runs.items[j].is_toc;
        }
        only_tocs &= has_toc;
    }
    return only_tocs
               ? explain_toc(profile, err)
               : error_set(err, ERROR_INPUT,
                           "%s has no samples: no table of them was recorded, or the "
                           "export's --xpath matched none. What was not recorded cannot be "
                           "exported; `xctrace export --input App.trace --toc` lists what was",
                           file);
}

static bool point_to_other_data(const struct profile *profile, struct error *err)
{
    struct error cause = *err;
    if (profile->heaps.count > 0) {
        error_format(err, cause.kind,
                     "%s. It does hold memory data, which `tracegist allocs` shows", cause.message);
    } else if (profile->signposts.count > 0) {
        error_format(err, cause.kind,
                     "%s. It does hold signposts: `tracegist signposts` shows how long they took",
                     cause.message);
    }
    return false;
}

static bool explain_choice(const struct selection *selection, struct error *err)
{
    const struct profile *profile = selection->profile;
    CLEANUP(buffer_deinit) struct buffer choices = {0};
    for (size_t i = 0; i < profile->tables.count && choices.length < 400; i++) {
        const struct table *table = &profile->tables.items[i];
        if (has_samples(table) || (table->row_count > 0 && is_sample_table(profile, table))) {
            buffer_separate(&choices, ", ");
            buffer_printf(&choices, "run %" PRIu32 " (%s)", profile->runs.items[table->run].number,
                          profile_text(profile, table->name));
        }
    }
    if (choices.length == 0 || (selection->query->run == 0 && selection->query->table == NULL)) {
        return explain_no_samples(profile, err) || point_to_other_data(profile, err);
    }
    return error_set(err, ERROR_USAGE, "%s matches no samples; there are samples in %s",
                     selection->query->table == NULL ? "--run"
                     : selection->query->run == 0    ? "--table"
                                                     : "--run with --table",
                     buffer_text(&choices));
}

struct choice {
    uint32_t *last_run;              // By origin: one more than the index of its chosen run.
    const struct table **best_table; // By recording.
};

static void choice_deinit(struct choice *choice)
{
    memory_free(choice->last_run);
    memory_free((void *)choice->best_table);
}

static bool is_in_chosen_run(const struct selection *selection, const struct choice *choice,
                             const struct table *table)
{
    const struct run *runs = selection->profile->runs.items;
    return is_wanted(selection, table) &&
           runs[choice->last_run[runs[table->run].origin] - 1].number == runs[table->run].number;
}

static void choose(const struct selection *selection, struct choice *choice)
{
    const struct profile *profile = selection->profile;
    const struct run *runs = profile->runs.items;
    for (size_t i = 0; i < profile->tables.count; i++) {
        const struct table *table = &profile->tables.items[i];
        uint32_t *last = &choice->last_run[runs[table->run].origin];
        if (is_wanted(selection, table) &&
            (*last == 0 || runs[table->run].number > runs[*last - 1].number)) {
            *last = table->run + 1;
        }
    }
    for (size_t i = 0; i < profile->tables.count; i++) {
        const struct table *table = &profile->tables.items[i];
        const struct table **best = &choice->best_table[runs[table->run].recording];
        if (is_in_chosen_run(selection, choice, table) &&
            (*best == NULL || table->rank < (*best)->rank)) {
            *best = table;
        }
    }
}

static bool add_part(struct selection *selection, const struct table *table, struct error *err)
{
    const struct profile *profile = selection->profile;
    if (selection->parts.count > 0 && table->unit != selection->unit) {
        return error_set(err, ERROR_INPUT,
                         "%s is in %s and %s is in %s, which cannot be added up; report on each "
                         "by itself",
                         profile_file_of(profile, selection->parts.items[0].table->run),
                         unit_name(selection->unit), profile_file_of(profile, table->run),
                         unit_name(table->unit));
    }
    struct part part = {.table = table, .run = &profile->runs.items[table->run]};
    part.length_ns = part.run->conditions.duration_ns;
    bool has_frames = false;
    for (size_t i = 0; i < table->samples.count; i++) {
        has_frames |= table->samples.items[i].stack.index != 0;
        const struct sample *sample = &table->samples.items[i];
        int64_t lasts_ns = table_entry_is_timed(table, sample) ? sample->weight : 0;
        part.length_ns = LARGER(part.length_ns, sample->time_ns + SMALLER(lasts_ns, MAX_TIME_NS));
    }
    if (!has_frames && table->rank == RANK_OTHER) {
        return explain_no_stacks(profile, table, err);
    }
    if (!has_frames && !table->has_timed_waits) {
        return error_set(err, ERROR_INPUT,
                         "%s: none of the %zu rows of %s has a stack frame that could be read. "
                         "Record again with call stacks; if Instruments shows them, this layout "
                         "is new, so please report it",
                         profile_file_of(profile, table->run), table->samples.count,
                         profile_text(profile, table->name));
    }
    ARRAY_PUSH(&selection->parts, part);
    selection->unit = table->unit;
    selection->has_times &= table->has_times;
    selection->has_counts &= table->has_counts;
    selection->has_timed_waits |= table->has_timed_waits;
    selection->is_wall_time |= table->is_wall_time;
    return true;
}

static void note_unread_files(struct selection *selection, const struct choice *choice)
{
    const struct profile *profile = selection->profile;
    for (size_t i = 0; i < profile->tables.count; i++) {
        const struct table *table = &profile->tables.items[i];
        const struct run *run = &profile->runs.items[table->run];
        bool is_for_samples = table->has_stacks || is_sample_table(profile, table);
        if (is_for_samples && !run->is_toc && choice->last_run[run->origin] == 0 &&
            selection->query->table == NULL && selection->query->only_recording == 0) {
            warning_add(&selection->warnings, SEVERITY_NOTE, "file_without_samples",
                        "%s has no samples%s and adds nothing",
                        profile_file_of(profile, table->run),
                        selection->query->run == 0 ? "" : " in that run");
        }
    }
}

/// Without any samples, a run with intervals stands for itself, through an empty table.
static bool add_part_for_intervals(struct selection *selection)
{
    static const struct table no_samples = {.unit = UNIT_COUNT};
    const struct profile *profile = selection->profile;
    struct part part = {.table = &no_samples};
    for (size_t i = 0; i < profile->tables.count; i++) {
        if (has_samples(&profile->tables.items[i])) {
            return false;
        }
    }
    for (size_t i = profile->intervals.count; i-- > 0;) {
        const struct interval *interval = &profile->intervals.items[i];
        const struct run *run = &profile->runs.items[interval->run];
        if (str_is(profile_str(profile, interval->name), "Unknown")) {
            continue; // The thermal state of a Mac that reports none.
        }
        if (part.run == NULL ? query_allows_run(selection->query, run)
                             : run->recording == part.run->recording) {
            part.run = run;
            part.length_ns = LARGER(part.length_ns, interval->end_ns);
        }
    }
    if (part.run != NULL) {
        ARRAY_PUSH(&selection->parts, part);
        selection->unit = UNIT_COUNT;
        selection->has_counts = false;
        selection->lacks_samples = true;
    }
    return part.run != NULL;
}

bool select_tables(struct selection *selection, struct error *err)
{
    const struct profile *profile = selection->profile;
    CLEANUP(choice_deinit)
    struct choice choice = {memory_allocate(profile->origins.count, sizeof(uint32_t)),
                            memory_allocate(profile->runs.count, sizeof(struct table *))};
    choose(selection, &choice);
    selection->has_times = selection->has_counts = true;
    int64_t weight = 0;
    for (size_t i = 0; i < profile->tables.count; i++) {
        const struct table *table = &profile->tables.items[i];
        if (!is_in_chosen_run(selection, &choice, table)) {
            continue;
        }
        const struct table *best = choice.best_table[profile->runs.items[table->run].recording];
        if (table->name.index != best->name.index) {
            warning_add(&selection->warnings, SEVERITY_NOTE, "other_table",
                        "this reads the table %s; --table %s reads that one instead",
                        profile_text(profile, best->name), profile_text(profile, table->name));
        } else if (!add_part(selection, table, err)) {
            return false;
        } else if (__builtin_add_overflow(weight, table->weight, &weight)) {
            return error_set(err, ERROR_INPUT, "the files' weights are too large to add up");
        }
    }
    if (selection->parts.count == 0) {
        const struct query *query = selection->query;
        return (query->allows_only_intervals && query->table == NULL &&
                add_part_for_intervals(selection)) ||
               explain_choice(selection, err);
    }
    note_unread_files(selection, &choice);
    return true;
}
