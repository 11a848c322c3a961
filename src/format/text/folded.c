// Folded stacks: a line "root;...;leaf weight" for each stack.
#include "base/number.h"
#include "codec/lines.h"
#include "format/text/text.h"

struct folded_reader {
    struct profile *profile;
    uint32_t table;
    thread_id thread;
    struct frame_cache cache;
    struct frame_list frames;
    bool has_single_weight; // Some line has no number before its weight.
};

static void reader_deinit(struct folded_reader *reader)
{
    frame_cache_deinit(&reader->cache);
    array_deinit(&reader->frames);
}

static bool detect(const struct source *source)
{
    struct str rest = source->head;
    struct str line = str_trim(lines_take(&rest));
    while (str_starts_with(line, "#")) {
        line = str_trim(lines_take(&rest));
    }
    if (memchr(line.chars, '\0', line.length) != NULL) {
        return false;
    }
    bool fills_head = line.length > SOURCE_HEAD_SIZE / 2 && rest.length == 0;
    if (fills_head) {
        return str_contains(line, ";") && strchr("<{", line.chars[0]) == NULL;
    }
    int64_t weight = 0;
    return number_parse_scaled(text_take_last_word(&line), 1, &weight) && line.length > 0;
}

static frame_id read_frame(struct folded_reader *reader, struct str name)
{
    frame_id *slot = frame_cache_slot(&reader->cache, name);
    if (slot->index == 0) {
        struct frame frame = {0};
        // The marks of the FlameGraph scripts.
        if (str_take_suffix(&name, "_[k]")) {
            frame.flags = FRAME_KERNEL;
        } else if (str_take_suffix(&name, "_[i]")) {
            frame.flags = FRAME_INLINED;
        }
        string_id readable =
            import_name(reader->profile, name.length > 0 ? name : STR("[unknown]"));
        frame.function = profile_intern_function(reader->profile, readable, (string_id){0});
        *slot = profile_intern_frame(reader->profile, frame);
    }
    return *slot;
}

static bool read_stack(struct folded_reader *reader, struct str text, stack_id *stack,
                       struct error *err)
{
    struct frame_list *frames = &reader->frames;
    frames->count = 0;
    if (text.length == 0 || str_is(text, "[no stack]")) {
        return true;
    }
    while (text.length > 0 && frames->count <= STACK_MAX_DEPTH) {
        frame_id frame = read_frame(reader, str_take_until(&text, ';'));
        ARRAY_PUSH(frames, frame);
    }
    text_reverse_frames(frames);
    return text_intern_stack(reader->profile, frames, stack, err);
}

static bool read_line(void *context, struct str line, struct error *err)
{
    struct folded_reader *reader = context;
    if (line.chars[0] == '#' &&
        (line.length == 1 || !str_contains(line, ";") || char_is_space(line.chars[1]))) {
        return true;
    }
    struct str text = text_take_last_word(&line);
    struct str whole = text;
    str_take_suffix(&whole, ".0");
    uint64_t weight = 0;
    if (!number_parse_decimal(whole, &weight) || weight > INT64_MAX) {
        return error_set(err, ERROR_INPUT,
                         "a folded stack ends with a space and a whole weight, as in "
                         "\"main;work 12\", but this ends with \"%.*s\"; mend or remove the line",
                         STR_ARGS(text));
    }
    if (!reader->has_single_weight) {
        struct str stack = line;
        uint64_t before = 0;
        reader->has_single_weight =
            !number_parse_decimal(text_take_last_word(&stack), &before) || stack.length == 0;
    }
    struct sample sample = {.weight = (int64_t)weight,
                            .thread = reader->thread.index & MAX_THREAD_INDEX};
    struct table *table = &reader->profile->tables.items[reader->table];
    if (!read_stack(reader, line, &sample.stack, err) || !table_add_sample(table, sample, 1, err)) {
        return false;
    }
    table->row_count++;
    return true;
}

static bool read_folded(struct source *source, const struct import_options *options,
                        struct profile *profile, struct error *err)
{
    (void)options;
    CLEANUP(reader_deinit)
    struct folded_reader reader = {.profile = profile, .thread = text_unknown_thread(profile)};
    struct text_end end = {0};
    if (!text_add_table(profile, "folded", UNIT_COUNT, &reader.table, err) ||
        !text_read_lines(source, read_line, &reader, &end, err)) {
        return false;
    }
    profile->tables.items[reader.table].has_counts = false;
    if (!reader.has_single_weight && profile->tables.items[reader.table].row_count > 1) {
        warning_add(&profile->warnings, SEVERITY_WARNING, "two_weights",
                    "each line of %s ends with two numbers, as after difffolded.pl, and the first "
                    "is read as part of a name; `tracegist diff` compares the two original files",
                    import_file_name(profile));
    }
    if (end.is_cut_off) {
        text_warn_truncated(profile, reader.table, "stacks");
    }
    return true;
}

const struct importer folded_importer = {"folded stacks", detect, read_folded};
