#include "format/instruments/table.h"

#include <inttypes.h>

#include "format/instruments/signposts.h"

enum table_content {
    CONTENT_WEIGHED_SAMPLES,
    CONTENT_COUNTED_SAMPLES,
    CONTENT_THREAD_STATES,
    CONTENT_INTERVALS,
    CONTENT_SIGNPOSTS,
};

struct table_meaning {
    const char *name;
    enum table_content content;
    enum table_rank rank;
    enum unit unit; // Unless the weight cells name another.
    enum interval_kind interval_kind;
    const char *label; // The mnemonic of the column that names an interval.
};

static const struct table_meaning meanings[] = {
    {"time-profile", CONTENT_WEIGHED_SAMPLES, RANK_TIME, UNIT_NS},
    {"cpu-profile", CONTENT_WEIGHED_SAMPLES, RANK_CYCLES, UNIT_CYCLES},
    {"counters-profile", CONTENT_WEIGHED_SAMPLES, RANK_COUNTERS, UNIT_EVENTS},
    {"time-sample", CONTENT_COUNTED_SAMPLES, RANK_RAW_SAMPLES, UNIT_COUNT},
    {"thread-state", CONTENT_THREAD_STATES, RANK_THREAD_STATES, UNIT_NS, .label = "state"},
    {"potential-hangs", CONTENT_INTERVALS, .interval_kind = INTERVAL_HANG, .label = "hang-type"},
    {"hitches", CONTENT_INTERVALS, .interval_kind = INTERVAL_HITCH,
     .label = "narrative-description"},
    {"device-thermal-state-intervals", CONTENT_INTERVALS, .interval_kind = INTERVAL_THERMAL,
     .label = "thermal-state"},
    {"os-signpost", CONTENT_SIGNPOSTS},
    {"os-signpost-interval", CONTENT_SIGNPOSTS},
    {"OSSignpostIntervals", CONTENT_SIGNPOSTS},
    {"region-of-interest", CONTENT_SIGNPOSTS},
};
static const struct table_meaning other_stacks = {"", CONTENT_COUNTED_SAMPLES, RANK_OTHER,
                                                  UNIT_COUNT};

/// For each role, the first of these that a table has.
static const struct {
    enum column_role role;
    const char *mnemonic;
} roles[] = {
    {ROLE_TIME, "time"},
    {ROLE_TIME, "start"},
    {ROLE_TIME, "timestamp"},
    {ROLE_DURATION, "duration"},
    {ROLE_THREAD, "thread"},
    {ROLE_THREAD, "start-thread"},
    {ROLE_PROCESS, "process"},
    {ROLE_CORE, "core"},
    {ROLE_CORE, "core-index"},
    {ROLE_STATE, "thread-state"},
    {ROLE_WEIGHT, "weight"},
    {ROLE_STACK, "stack"},
    {ROLE_STACK, "backtrace"},
    {ROLE_STACK, "cp-user-callstack"},
    {ROLE_KERNEL_STACK, "cp-kernel-callstack"},
};

static const struct table_meaning *meaning_of(struct str name)
{
    for (size_t i = 0; i < COUNT_OF(meanings); i++) {
        if (str_is(name, meanings[i].name)) {
            return &meanings[i];
        }
    }
    return NULL;
}

bool table_is_known(struct str name)
{
    return meaning_of(name) != NULL;
}

static int find_column(const struct column *columns, size_t count, const char *mnemonic)
{
    for (size_t i = 0; i < count; i++) {
        if (str_is(columns[i].mnemonic, mnemonic)) {
            return (int)i;
        }
    }
    return -1;
}

static void bind_columns(struct table_reader *reader, const struct column *columns, size_t count)
{
    int *column_of = reader->column_of;
    for (size_t role = 0; role < ROLE_COUNT; role++) {
        column_of[role] = -1;
    }
    if (reader->meaning != NULL && reader->meaning->content == CONTENT_SIGNPOSTS) {
        signposts_bind_columns(reader, columns, count);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(roles); i++) {
        if (column_of[roles[i].role] < 0) {
            column_of[roles[i].role] = find_column(columns, count, roles[i].mnemonic);
        }
    }
    for (size_t i = 0; i < count && column_of[ROLE_STACK] < 0; i++) {
        if (str_ends_with(columns[i].type, "backtrace") || str_is(columns[i].type, "kperf-bt")) {
            column_of[ROLE_STACK] = (int)i;
        }
    }
    if (reader->meaning != NULL && reader->meaning->label != NULL) {
        column_of[ROLE_LABEL] = find_column(columns, count, reader->meaning->label);
    }
}

static struct table *table_of(const struct table_reader *reader)
{
    return &reader->profile->tables.items[reader->table];
}

bool table_reader_init(struct table_reader *reader, struct profile *profile, uint32_t run,
                       struct str name, const struct column *columns, size_t column_count,
                       struct error *err)
{
    *reader = (struct table_reader){.profile = profile, .meaning = meaning_of(name)};
    if (!profile_add_table(profile, run, name, &reader->table, err)) {
        return false;
    }
    bind_columns(reader, columns, column_count);
    if (reader->meaning != NULL && reader->meaning->content >= CONTENT_INTERVALS) {
        return true;
    }
    bool is_states = reader->meaning != NULL && reader->meaning->content == CONTENT_THREAD_STATES;
    if (reader->column_of[is_states ? ROLE_LABEL : ROLE_STACK] < 0) {
        reader->meaning = NULL;
        return true;
    }
    if (reader->meaning == NULL || (reader->meaning->content == CONTENT_WEIGHED_SAMPLES &&
                                    reader->column_of[ROLE_WEIGHT] < 0)) {
        reader->meaning = &other_stacks;
    }
    struct table *table = table_of(reader);
    table->has_stacks = true;
    table->has_times = reader->column_of[ROLE_TIME] >= 0;
    table->rank = reader->meaning->rank;
    table->unit = reader->meaning->unit;
    table->has_timed_waits = is_states;
    table->has_counts = !is_states;
    table->lacks_period = table->rank == RANK_RAW_SAMPLES;
    return true;
}

bool table_reader_wants_rows(const struct table_reader *reader)
{
    return reader->meaning != NULL;
}

static struct cell cell_for(const struct table_reader *reader, const struct cell *cells,
                            enum column_role role)
{
    int column = reader->column_of[role];
    return column < 0 ? (struct cell){CELL_EMPTY, 0} : cells[column];
}

static bool is_number(struct cell cell)
{
    return cell.kind >= CELL_NUMBER && cell.kind <= CELL_EVENTS;
}

/// Leaves `*ns` as it is if the cell holds nothing.
static bool read_time(struct cell cell, int64_t *ns, struct error *err)
{
    if (is_number(cell) && cell.value <= MAX_TIME_NS / 2) {
        *ns = (int64_t)cell.value;
        return true;
    }
    return cell.kind == CELL_EMPTY || cell.kind == CELL_UNRESOLVED ||
           error_set(err, ERROR_INPUT,
                     "its time is not a number of nanoseconds, so the file is damaged");
}

static thread_id read_thread(struct table_reader *reader, const struct cell *cells)
{
    struct cell thread = cell_for(reader, cells, ROLE_THREAD);
    struct cell process = cell_for(reader, cells, ROLE_PROCESS);
    struct thread known = {0};
    if (thread.kind == CELL_THREAD) {
        known = reader->profile->threads.items[thread.value];
        if (known.process.index != 0 || process.kind != CELL_PROCESS) {
            return (thread_id){(uint32_t)thread.value};
        }
    }
    if (process.kind != CELL_PROCESS) {
        return (thread_id){0};
    }
    known.process.index = (uint32_t)process.value;
    return profile_intern_thread(reader->profile, known);
}

static enum thread_state state_named(struct str name)
{
    if (str_is(name, "Running") || str_is(name, "Unknown")) {
        return STATE_RUNNING;
    }
    return str_is(name, "Runnable") || str_is(name, "Preempted") || str_is(name, "Interrupted")
               ? STATE_RUNNABLE
               : STATE_BLOCKED;
}

static enum thread_state read_state(const struct table_reader *reader, struct cell cell)
{
    return cell.kind != CELL_TEXT || cell.value == 0 || reader->meaning == &other_stacks
               ? STATE_RUNNING
               : state_named(profile_str(reader->profile, (string_id){(uint32_t)cell.value}));
}

static bool read_weight(struct table_reader *reader, struct cell cell, int64_t *weight,
                        struct error *err)
{
    struct table *table = table_of(reader);
    *weight = 0;
    if (cell.kind == CELL_UNRESOLVED) {
        ARRAY_PUSH(&reader->lost_weights, (uint32_t)table->samples.count);
    }
    if (cell.kind == CELL_UNRESOLVED || cell.kind == CELL_EMPTY) {
        return true;
    }
    if (!is_number(cell) || cell.value > INT64_MAX) {
        return error_set(err, ERROR_INPUT,
                         "its weight is not a whole number, so the file is damaged");
    }
    static const enum unit units[] = {
        [CELL_NANOSECONDS] = UNIT_NS, [CELL_CYCLES] = UNIT_CYCLES, [CELL_EVENTS] = UNIT_EVENTS};
    enum unit unit = cell.kind == CELL_NUMBER ? table->unit : units[cell.kind];
    if (reader->unit_is_known && unit != table->unit) {
        return error_set(err, ERROR_INPUT,
                         "its weight is in %s but earlier rows are in %s; export one table at a "
                         "time",
                         unit_name(unit), unit_name(table->unit));
    }
    reader->unit_is_known = true;
    table->unit = unit;
    *weight = (int64_t)cell.value;
    return true;
}

static stack_id stack_in(struct table_reader *reader, struct cell cell)
{
    if (cell.kind == CELL_STACK || cell.kind == CELL_EMPTY) {
        return (stack_id){(uint32_t)cell.value};
    }
    if (cell.kind != CELL_UNRESOLVED) {
        reader->unreadable_stacks++;
        return (stack_id){0};
    }
    frame_id unresolved = profile_unresolved_frame(reader->profile);
    return stack_intern(&reader->profile->stacks, &unresolved, 1);
}

static stack_id read_stack(struct table_reader *reader, const struct cell *cells)
{
    stack_id user = stack_in(reader, cell_for(reader, cells, ROLE_STACK));
    stack_id kernel = stack_in(reader, cell_for(reader, cells, ROLE_KERNEL_STACK));
    if (kernel.index == 0) {
        return user;
    }
    uint32_t pair = key_table_intern(&reader->joined_stacks, key_pair(kernel.index, user.index));
    if (pair == reader->joined.count) {
        CLEANUP(array_deinit) struct frame_list frames = {0};
        stack_append_frames(&reader->profile->stacks, kernel, &frames);
        stack_append_frames(&reader->profile->stacks, user, &frames);
        reader->frames_copied += frames.count;
        stack_id whole = stack_intern(&reader->profile->stacks, frames.items, frames.count);
        ARRAY_PUSH(&reader->joined, whole);
    }
    return reader->joined.items[pair];
}

static uint64_t hash_sample(struct sample sample)
{
    return hash_bytes(&sample, sizeof sample);
}

static bool repeats_earlier_part(struct table_reader *reader, struct sample sample)
{
    const struct sample *samples = table_of(reader)->samples.items;
    // Rows that share one time cannot be told from new rows that happen to look the same.
    if (reader->earlier_samples == 0 ||
        samples[0].time_ns == samples[reader->earlier_samples - 1].time_ns) {
        return false;
    }
    if (sample.time_ns > reader->last_earlier_ns) {
        return false;
    }
    for (; reader->hashed < reader->earlier_samples; reader->hashed++) {
        key_table_intern(&reader->earlier, hash_sample(samples[reader->hashed]));
    }
    uint32_t number = 0;
    return key_table_find(&reader->earlier, hash_sample(sample), &number);
}

static void note_core(struct table_reader *reader, struct cell core)
{
    enum { MOST_CORES = 4096 };
    struct run *run = &reader->profile->runs.items[table_of(reader)->run];
    if (core.kind == CELL_NUMBER && core.value < MOST_CORES && core.value >= run->cores_seen) {
        run->cores_seen = (uint32_t)core.value + 1;
    }
}

static bool add_sample(struct table_reader *reader, const struct cell *cells, struct error *err)
{
    struct sample sample = {.weight = 1};
    // Rows are in time order, so the row before is the best guess for a time that is missing.
    if (!read_time(cell_for(reader, cells, ROLE_TIME), &reader->last_time_ns, err) ||
        (reader->meaning->content == CONTENT_WEIGHED_SAMPLES &&
         !read_weight(reader, cell_for(reader, cells, ROLE_WEIGHT), &sample.weight, err))) {
        return false;
    }
    sample.time_ns = reader->last_time_ns;
    sample.stack = read_stack(reader, cells);
    sample.thread = read_thread(reader, cells).index & MAX_THREAD_INDEX;
    sample.state = read_state(reader, cell_for(reader, cells, ROLE_STATE)) & 3U;
    note_core(reader, cell_for(reader, cells, ROLE_CORE));
    if (cell_for(reader, cells, ROLE_WEIGHT).kind != CELL_UNRESOLVED &&
        repeats_earlier_part(reader, sample)) {
        reader->repeated_rows++;
        return true;
    }
    return table_add_sample(table_of(reader), sample, 1, err);
}

static bool add_thread_state(struct table_reader *reader, const struct cell *cells,
                             struct error *err)
{
    static const char *const without_thread[] = {"Terminated", "Unknown", "Idle", NULL};
    struct sample sample = {.time_ns = UNKNOWN, .weight = UNKNOWN};
    if (!read_time(cell_for(reader, cells, ROLE_TIME), &sample.time_ns, err) ||
        !read_time(cell_for(reader, cells, ROLE_DURATION), &sample.weight, err)) {
        return false;
    }
    struct cell label = cell_for(reader, cells, ROLE_LABEL);
    if (sample.time_ns == UNKNOWN || sample.weight == UNKNOWN || label.kind != CELL_TEXT) {
        warning_add(
            &reader->profile->warnings, SEVERITY_WARNING, "interval_without_time",
            "%s: rows of thread-state that lack a start, a duration or a state are left out",
            profile_file_of(reader->profile, table_of(reader)->run));
        return true;
    }
    struct str name = profile_str(reader->profile, (string_id){(uint32_t)label.value});
    sample.thread = read_thread(reader, cells).index & MAX_THREAD_INDEX;
    sample.state = state_named(name) & 3U;
    note_core(reader, cell_for(reader, cells, ROLE_CORE));
    return str_starts_with_any(name, without_thread) || repeats_earlier_part(reader, sample) ||
           table_add_sample(table_of(reader), sample, 1, err);
}

static bool add_interval(struct table_reader *reader, const struct cell *cells, struct error *err)
{
    struct interval interval = {.kind = reader->meaning->interval_kind,
                                .run = table_of(reader)->run,
                                .start_ns = UNKNOWN,
                                .thread = read_thread(reader, cells)};
    int64_t duration_ns = UNKNOWN;
    if (!read_time(cell_for(reader, cells, ROLE_TIME), &interval.start_ns, err) ||
        !read_time(cell_for(reader, cells, ROLE_DURATION), &duration_ns, err)) {
        return false;
    }
    if (interval.start_ns == UNKNOWN || duration_ns == UNKNOWN) {
        warning_add(&reader->profile->warnings, SEVERITY_WARNING, "interval_without_time",
                    "%s: rows of %s that lack a start or a duration are left out",
                    profile_file_of(reader->profile, interval.run), reader->meaning->name);
        return true;
    }
    struct cell label = cell_for(reader, cells, ROLE_LABEL);
    interval.name.index = label.kind == CELL_TEXT ? (uint32_t)label.value : 0;
    interval.end_ns = interval.start_ns + duration_ns;
    ARRAY_PUSH(&reader->profile->intervals, interval);
    return true;
}

static bool add_signpost(struct table_reader *reader, const struct cell *cells, struct error *err)
{
    struct signpost signpost = {.start_ns = UNKNOWN, .thread = read_thread(reader, cells)};
    int64_t duration_ns = UNKNOWN;
    if (!read_time(cell_for(reader, cells, ROLE_TIME), &signpost.start_ns, err) ||
        !read_time(cell_for(reader, cells, ROLE_DURATION), &duration_ns, err)) {
        return false;
    }
    signposts_add_row(reader, cells, signpost, duration_ns);
    return true;
}

bool table_reader_add_row(struct table_reader *reader, const struct cell *cells, struct error *err)
{
    table_of(reader)->row_count++;
    if (reader->meaning == NULL) {
        return true;
    }
    if (reader->meaning->content == CONTENT_THREAD_STATES) {
        return add_thread_state(reader, cells, err);
    }
    if (reader->meaning->content == CONTENT_SIGNPOSTS) {
        return add_signpost(reader, cells, err);
    }
    return reader->meaning->content == CONTENT_INTERVALS ? add_interval(reader, cells, err)
                                                         : add_sample(reader, cells, err);
}

void table_reader_start_part(struct table_reader *reader, const struct column *columns,
                             size_t column_count)
{
    bind_columns(reader, columns, column_count);
    const struct table *table = table_of(reader);
    for (; reader->earlier_samples < table->samples.count; reader->earlier_samples++) {
        int64_t time_ns = table->samples.items[reader->earlier_samples].time_ns;
        reader->last_earlier_ns = LARGER(reader->last_earlier_ns, time_ns);
    }
}

/// Gives each sample whose weight was lost the mean of the others, or counts all if none is known.
static bool estimate_lost_weights(struct table_reader *reader, struct error *err)
{
    struct table *table = table_of(reader);
    int64_t lost = (int64_t)reader->lost_weights.count;
    int64_t known = (int64_t)table->samples.count - lost;
    int64_t mean = known == 0 ? 1 : table->weight / known;
    int64_t added = 0;
    if (__builtin_mul_overflow(mean, lost, &added) ||
        __builtin_add_overflow(table->weight, added, &table->weight)) {
        return error_set(err, ERROR_INPUT, "the weights are too large to add up");
    }
    for (size_t i = 0; i < reader->lost_weights.count; i++) {
        table->samples.items[reader->lost_weights.items[i]].weight = mean;
    }
    table->unit = known == 0 ? UNIT_COUNT : table->unit;
    warning_add(&reader->profile->warnings, SEVERITY_WARNING, "estimated_weight",
                "%s: the weight of %" PRId64 " of its samples is missing; %s",
                profile_file_of(reader->profile, table->run), lost,
                known == 0 ? "they are counted instead" : "each weighs the mean of the others");
    return true;
}

bool table_reader_finish(struct table_reader *reader, struct error *err)
{
    if (reader->repeated_rows > 0) {
        warning_add(&reader->profile->warnings, SEVERITY_NOTE, "repeated_rows",
                    "%s: %" PRId64 " rows repeat those of an earlier table and count once",
                    profile_file_of(reader->profile, table_of(reader)->run), reader->repeated_rows);
    }
    if (reader->unreadable_stacks > 0) {
        warning_add(&reader->profile->warnings, SEVERITY_WARNING, "unreadable_stack",
                    "%s: %" PRId64 " of its stacks are in an unknown layout, and count as none",
                    profile_file_of(reader->profile, table_of(reader)->run),
                    reader->unreadable_stacks);
    }
    return reader->lost_weights.count == 0 || estimate_lost_weights(reader, err);
}

void table_reader_deinit(struct table_reader *reader)
{
    array_deinit(&reader->lost_weights);
    key_table_deinit(&reader->joined_stacks);
    array_deinit(&reader->joined);
    key_table_deinit(&reader->earlier);
    *reader = (struct table_reader){0};
}
