#include "format/pprof/pprof.h"

#include "codec/pprof_fields.h"
#include "format/pprof/symbols.h"
#include "format/text/text.h"

enum { MOST_BYTES = 1 << 30, MOST_TYPES = 64, NO_TYPE = MOST_TYPES };

/// One of the values that each sample has.
struct value_type {
    struct str name;
    enum unit unit;
    int64_t scale;
    bool has_table;
    uint32_t table;
};

struct pprof_reader {
    struct pprof_symbols symbols;
    struct buffer bytes;
    uint64_t numbers[PPROF_FIELDS];
    struct value_type types[MOST_TYPES];
    size_t type_count;
    size_t counts_type; // The one that counts samples, or NO_TYPE.
    struct str program;

    // The sample that is being read.
    struct frame_list frames;
    int64_t values[MOST_TYPES];
    size_t value_count;
};

static void reader_deinit(struct pprof_reader *reader)
{
    pprof_symbols_deinit(&reader->symbols);
    buffer_deinit(&reader->bytes);
    array_deinit(&reader->frames);
}

static bool is_value_type(struct str message)
{
    struct cursor in = {.bytes = message};
    bool fits = message.length > 0;
    for (struct proto_field field; proto_next(&in, &field);) {
        fits &= !field.has_bytes && field.number < TYPE_FIELDS;
    }
    return fits && !in.failed;
}

static bool is_message(struct str bytes)
{
    return bytes.length > 0 && bytes.chars[0] < ' ' && proto_read_numbers(bytes, &(uint64_t){0}, 1);
}

/// The format has no magic number. Most writers start with the types of the samples; others must
/// show many well-formed messages.
static bool detect(const struct source *source)
{
    enum { CONVINCING_MESSAGES = 16 };
    struct cursor in = {.bytes = source->head};
    size_t messages = 0;
    for (struct proto_field field; proto_next(&in, &field) && field.number < PPROF_FIELDS;) {
        if (field.number == PPROF_SAMPLE_TYPE) {
            return is_value_type(field.bytes);
        }
        if (field.number < PPROF_STRING && !is_message(field.bytes)) {
            return false;
        }
        if (field.number < PPROF_STRING && ++messages == CONVINCING_MESSAGES) {
            return true;
        }
    }
    return false;
}

static struct value_type read_value_type(struct pprof_symbols *symbols, struct str message)
{
    static const struct {
        const char *name;
        enum unit unit;
        int64_t scale;
    } units[] = {{"nanoseconds", UNIT_NS, 1},
                 {"microseconds", UNIT_NS, NS_PER_US},
                 {"milliseconds", UNIT_NS, NS_PER_MS},
                 {"seconds", UNIT_NS, NS_PER_S},
                 {"bytes", UNIT_BYTES, 1},
                 {"kilobytes", UNIT_BYTES, 1024},
                 {"cycles", UNIT_CYCLES, 1},
                 {"events", UNIT_EVENTS, 1}};
    uint64_t fields[TYPE_FIELDS];
    pprof_read_numbers(symbols, message, fields, TYPE_FIELDS);
    struct value_type type = {pprof_string(symbols, fields[TYPE_NAME]), UNIT_COUNT, 1};
    struct str unit = pprof_string(symbols, fields[TYPE_UNIT]);
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (str_is(str_is(unit, "count") ? type.name : unit, units[i].name)) {
            type.unit = units[i].unit;
            type.scale = units[i].scale;
        }
    }
    return type;
}

static void add_type(struct pprof_reader *reader, struct str message)
{
    if (reader->type_count == MOST_TYPES) {
        reader->symbols.is_damaged = true;
        return;
    }
    struct value_type type = read_value_type(&reader->symbols, message);
    if (str_is(type.name, "samples") && type.unit == UNIT_COUNT) {
        reader->counts_type = reader->type_count;
    }
    reader->types[reader->type_count++] = type;
}

static bool fail_damaged(const struct pprof_reader *reader, struct str part, struct error *err)
{
    return error_set(err, ERROR_INPUT,
                     "the pprof profile is damaged or cut off: the entry at byte %zu of its "
                     "unpacked content is not valid or refers to one that is missing; copy or "
                     "record it again",
                     (size_t)(part.chars - reader->bytes.chars));
}

static bool read_strings(struct pprof_reader *reader, struct error *err)
{
    struct cursor in = {.bytes = buffer_str(&reader->bytes)};
    size_t offset = 0;
    for (struct proto_field field; proto_next(&in, &field); offset = in.offset) {
        if (field.number == PPROF_STRING) {
            ARRAY_PUSH(&reader->symbols.strings, field.bytes);
        } else if (field.number < PPROF_FIELDS) {
            reader->numbers[field.number] = field.value;
        }
        in.failed |= field.number <= PPROF_STRING && !field.has_bytes;
    }
    return (!in.failed && reader->symbols.strings.count > 0) ||
           error_set(err, ERROR_INPUT,
                     "the pprof profile is cut off (truncated) or damaged at byte %zu of its "
                     "unpacked content, and its names come last; copy or record it again",
                     offset);
}

/// Fields come in any order, so each kind is read in a pass after those that it refers to.
static bool read_definitions(struct pprof_reader *reader, bool locations, struct error *err)
{
    struct pprof_symbols *symbols = &reader->symbols;
    struct cursor in = {.bytes = buffer_str(&reader->bytes)};
    for (struct proto_field field; proto_next(&in, &field);) {
        if (locations && field.number == PPROF_LOCATION) {
            pprof_add_location(symbols, field.bytes);
        } else if (!locations && field.number == PPROF_MAPPING) {
            pprof_add_mapping(symbols, field.bytes);
        } else if (!locations && field.number == PPROF_FUNCTION) {
            pprof_add_function(symbols, field.bytes);
        } else if (!locations && field.number == PPROF_SAMPLE_TYPE) {
            add_type(reader, field.bytes);
        }
        if (symbols->is_damaged) {
            return fail_damaged(reader, field.bytes, err);
        }
    }
    return true;
}

/// Each type is a table, but for the count of samples where there is another.
static bool add_tables(struct pprof_reader *reader, uint32_t run, struct error *err)
{
    struct profile *profile = reader->symbols.profile;
    struct str preferred = pprof_string(&reader->symbols, reader->numbers[PPROF_DEFAULT_TYPE]);
    size_t best = NO_TYPE;
    for (size_t i = 0; i < reader->type_count; i++) {
        struct value_type *type = &reader->types[i];
        type->has_table = i != reader->counts_type || reader->type_count == 1;
        if (!type->has_table) {
            continue;
        }
        if (!profile_add_table(profile, run, type->name, &type->table, err)) {
            return false;
        }
        struct table *table = &profile->tables.items[type->table];
        table->has_stacks = true;
        table->rank = RANK_COUNTERS;
        table->unit = type->unit;
        table->has_counts = reader->counts_type != NO_TYPE;
        table->is_wall_time = str_contains(type->name, "wall") || str_is(type->name, "delay");
        best = best != NO_TYPE && str_equal(reader->types[best].name, preferred) ? best : i;
    }
    if (best != NO_TYPE) {
        profile->tables.items[reader->types[best].table].rank = RANK_TIME;
    }
    return true;
}

static void take_number(struct pprof_reader *reader, uint64_t field, uint64_t value)
{
    if (field == SAMPLE_LOCATIONS && reader->frames.count <= STACK_MAX_DEPTH) {
        pprof_append_location(&reader->symbols, value, &reader->frames);
    } else if (field == SAMPLE_VALUES && reader->value_count++ < MOST_TYPES) {
        reader->values[reader->value_count - 1] = (int64_t)value;
    }
}

/// A repeated number is either a field of its own, or packed with others.
static void take_numbers(struct pprof_reader *reader, const struct proto_field *field)
{
    if (!field->has_bytes) {
        take_number(reader, field->number, field->value);
    }
    struct cursor in = {.bytes = field->bytes};
    while (cursor_left(&in) > 0) {
        take_number(reader, field->number, cursor_varint(&in));
    }
    reader->symbols.is_damaged |= in.failed;
}

/// Who ran a sample, from its labels.
struct owner {
    int64_t pid;
    struct str process;
    struct thread thread;
};

static void read_label(struct pprof_symbols *symbols, struct str message, struct owner *owner)
{
    uint64_t fields[LABEL_FIELDS];
    pprof_read_numbers(symbols, message, fields, LABEL_FIELDS);
    struct str key = pprof_string(symbols, fields[LABEL_KEY]);
    struct str text = pprof_string(symbols, fields[LABEL_TEXT]);
    uint64_t number = fields[LABEL_NUMBER];
    if (str_is(key, "thread")) {
        owner->thread.name = profile_intern(symbols->profile, text);
        owner->thread.is_main = str_is(text, "Main Thread");
    } else if (str_is(key, "process")) {
        owner->process = text;
    } else if (str_is(key, "tid") && text.length == 0) {
        owner->thread.has_tid = true;
        owner->thread.tid = number;
    } else if (str_is(key, "pid") && text.length == 0 && number <= INT32_MAX) {
        owner->pid = (int64_t)number;
    }
}

static bool add_values(struct pprof_reader *reader, struct sample sample, struct error *err)
{
    bool has_counts = reader->counts_type != NO_TYPE;
    int64_t count = has_counts ? reader->values[reader->counts_type] : 1;
    for (size_t i = 0; i < reader->type_count; i++) {
        const struct value_type *type = &reader->types[i];
        if (reader->values[i] < 0) {
            return error_set(err, ERROR_INPUT,
                             "a sample has a negative value, as in the difference of two "
                             "profiles; pass the two to `tracegist diff` instead");
        }
        if (!type->has_table || (reader->values[i] == 0 && (!has_counts || count == 0))) {
            continue;
        }
        if (__builtin_mul_overflow(reader->values[i], type->scale, &sample.weight)) {
            sample.weight = -1;
        }
        struct table *table = &reader->symbols.profile->tables.items[type->table];
        table->row_count++;
        if (!table_add_sample(table, sample, count, err)) {
            return false;
        }
    }
    return true;
}

static bool read_sample(struct pprof_reader *reader, struct str message, struct error *err)
{
    struct profile *profile = reader->symbols.profile;
    struct owner owner = {.pid = UNKNOWN, .process = reader->program};
    reader->frames.count = reader->value_count = 0;
    struct cursor in = {.bytes = message};
    for (struct proto_field field; proto_next(&in, &field);) {
        if (field.number == SAMPLE_LABEL) {
            read_label(&reader->symbols, field.bytes, &owner);
        } else if (field.number < SAMPLE_LABEL) {
            take_numbers(reader, &field);
        }
    }
    if (in.failed || reader->symbols.is_damaged || reader->value_count != reader->type_count) {
        return fail_damaged(reader, message, err);
    }
    if (reader->frames.count == 1 &&
        str_is(profile_str(profile, profile_function_of(profile, reader->frames.items[0])->name),
               "[no stack]")) {
        reader->frames.count = 0;
    }
    owner.thread.process = profile_intern_process(profile, owner.pid, owner.process);
    struct sample sample = {.thread = profile_intern_thread(profile, owner.thread).index &
                                      MAX_THREAD_INDEX};
    return text_intern_stack(profile, &reader->frames, &sample.stack, err) &&
           add_values(reader, sample, err);
}

static bool read_samples(struct pprof_reader *reader, struct conditions *conditions,
                         struct error *err)
{
    struct pprof_symbols *symbols = &reader->symbols;
    // The first mapping is the program's own.
    if (symbols->images.count > 0) {
        const struct image *image = &symbols->profile->images.items[symbols->images.items[0].index];
        reader->program = profile_str(symbols->profile, image->name);
    }
    uint64_t duration = reader->numbers[PPROF_DURATION];
    conditions->duration_ns = duration > 0 && duration <= MAX_TIME_NS ? (int64_t)duration : UNKNOWN;
    struct cursor in = {.bytes = buffer_str(&reader->bytes)};
    for (struct proto_field field; proto_next(&in, &field);) {
        if (field.number == PPROF_SAMPLE && !read_sample(reader, field.bytes, err)) {
            return false;
        }
    }
    return true;
}

static bool read_pprof(struct source *source, const struct import_options *options,
                       struct profile *profile, struct error *err)
{
    (void)options;
    CLEANUP(reader_deinit)
    struct pprof_reader reader = {
        .symbols.profile = profile, .counts_type = NO_TYPE, .program = STR("")};
    uint32_t run = 0;
    size_t first_table = profile->tables.count;
    if (!stream_read_all(source->stream, &reader.bytes, MOST_BYTES, err) ||
        !read_strings(&reader, err) || !read_definitions(&reader, false, err) ||
        !read_definitions(&reader, true, err) || !profile_add_run(profile, 1, &run, err) ||
        !add_tables(&reader, run, err) ||
        !read_samples(&reader, &profile->runs.items[run].conditions, err)) {
        return false;
    }
    if (stream_was_cut_off(source->stream)) {
        text_warn_truncated(profile, first_table, "stacks");
    }
    return true;
}

const struct importer pprof_importer = {"pprof profile", detect, read_pprof};
