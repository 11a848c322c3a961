#include "format/bundle/cells.h"

/// Stacks share their parts, so a few bytes can stand for many frames; but not for this many.
enum { FREE_FRAMES = 16000000, FRAMES_PER_BYTE = 64 };

static const struct {
    const char *type;
    enum cell_coding coding;
} codings[] = {
    {"Thread", CODING_THREAD},
    {"Process", CODING_PROCESS},
    {"Backtrace", CODING_BACKTRACE},
    {"TaggedBacktrace", CODING_TAGGED_BACKTRACE},
    {"CoreProfileCallstack", CODING_CALLSTACK},
    {"TimeSampleWeight", CODING_NANOSECONDS},
    {"OSLogMetadata", CODING_MESSAGE},
    {"NarrativeEntry", CODING_MESSAGE},
    {"EventConcept", CODING_STRING},
    {"HangType", CODING_STRING},
    {"NarrativeText", CODING_STRING},
    {"OSLogCategory", CODING_STRING},
    {"OSLogEvent", CODING_STRING},
    {"OSLogFormatString", CODING_STRING},
    {"OSLogSubsystem", CODING_STRING},
    {"PrototypeString", CODING_STRING},
    {"SignpostName", CODING_STRING},
    {"ThermalState", CODING_STRING},
    {"ThreadState", CODING_STRING},
};

enum cell_coding cell_coding_of(struct str type)
{
    for (size_t i = 0; i < COUNT_OF(codings); i++) {
        if (str_is(type, codings[i].type)) {
            return codings[i].coding;
        }
    }
    return CODING_NUMBER;
}

void cell_decoder_init(struct cell_decoder *decoder, struct bundle_run *run,
                       struct symbol_library *library)
{
    *decoder = (struct cell_decoder){run, .names = {run}, .frames = {{run, library}}};
}

void cell_decoder_deinit(struct cell_decoder *decoder)
{
    task_names_deinit(&decoder->names);
    frame_finder_deinit(&decoder->frames);
    key_table_deinit(&decoder->seen);
    array_deinit(&decoder->decoded);
    array_deinit(&decoder->stack);
}

static bool find_space(struct cell_decoder *decoder, uint64_t process_cell, uint32_t *space,
                       struct error *err)
{
    int64_t pid = UNKNOWN;
    return bundle_run_pid(decoder->run, process_cell, &pid, err) &&
           address_spaces_find(&decoder->frames.spaces, pid, space, err);
}

static bool count_frames(struct cell_decoder *decoder, size_t count, struct error *err)
{
    decoder->frames_read += count;
    uint64_t most = FREE_FRAMES + FRAMES_PER_BYTE * decoder->run->uniquer.arrays.data.length;
    return (decoder->stack.count <= STACK_MAX_DEPTH && decoder->frames_read <= most) ||
           error_set(err, ERROR_INPUT,
                     "its stacks are deeper than the limit, so the bundle is damaged");
}

static bool append_addresses(struct cell_decoder *decoder, uint32_t space, uint64_t array,
                             struct error *err)
{
    struct cursor addresses = {0};
    if (!count_frames(decoder, 1, err) ||
        (array < NIL && !uniquer_array(&decoder->run->uniquer, array, 0, &addresses, err))) {
        return false;
    }
    while (cursor_left(&addresses) > 0) {
        size_t before = decoder->stack.count;
        if (!frame_finder_append(&decoder->frames, space, cursor_u64(&addresses), false,
                                 &decoder->stack, err) ||
            !count_frames(decoder, decoder->stack.count - before, err)) {
            return false;
        }
    }
    return true;
}

/// A backtrace lists fragments, leaf first: each an array of addresses, and their process.
static bool append_backtrace(struct cell_decoder *decoder, uint64_t cell, struct error *err)
{
    struct cursor fragments = {0};
    if (cell < NIL && !uniquer_array(&decoder->run->uniquer, cell, 0, &fragments, err)) {
        return false;
    }
    while (cursor_left(&fragments) > 0) {
        uint32_t array = cursor_u32(&fragments);
        uint32_t process_cell = cursor_u32(&fragments);
        uint32_t space = 0;
        if (!find_space(decoder, array == NIL ? NIL : process_cell, &space, err) ||
            !append_addresses(decoder, space, array, err)) {
            return false;
        }
    }
    return true;
}

static bool append_stack(struct cell_decoder *decoder, enum cell_coding coding, uint64_t cell,
                         struct error *err)
{
    struct uniquer *uniquer = &decoder->run->uniquer;
    struct cursor values = {0};
    if (coding == CODING_BACKTRACE) {
        return append_backtrace(decoder, cell, err);
    }
    if (coding == CODING_TAGGED_BACKTRACE) {
        return uniquer_array(uniquer, cell, 1, &values, err) &&
               append_backtrace(decoder, cursor_u64(&values), err);
    }
    if (!uniquer_array(uniquer, cell, 3, &values, err)) {
        return false;
    }
    uint64_t callers = cursor_u64(&values);
    uint64_t counter = cursor_u64(&values);
    uint32_t space = 0;
    return find_space(decoder, cursor_u64(&values), &space, err) &&
           (counter == 0 ||
            frame_finder_append(&decoder->frames, space, counter, true, &decoder->stack, err)) &&
           append_addresses(decoder, space, callers, err);
}

static bool decode_text(struct cell_decoder *decoder, enum cell_coding coding, uint64_t value,
                        struct cell *cell, struct error *err)
{
    struct uniquer *uniquer = &decoder->run->uniquer;
    CLEANUP(buffer_deinit) struct buffer message = {0};
    struct str text = STR("");
    if (coding == CODING_STRING ? !uniquer_string(uniquer, value, &text, err)
                                : !uniquer_message(uniquer, value, &message, err)) {
        return false;
    }
    text = coding == CODING_STRING ? text : buffer_str(&message);
    *cell = (struct cell){CELL_TEXT, profile_intern(decoder->run->profile, text).index};
    return true;
}

static bool decode_anew(struct cell_decoder *decoder, enum cell_coding coding, uint64_t value,
                        struct cell *cell, struct error *err)
{
    bool ok = false;
    if (coding == CODING_THREAD) {
        thread_id thread = {0};
        ok = task_names_thread(&decoder->names, value, &thread, err);
        *cell = (struct cell){CELL_THREAD, thread.index};
    } else if (coding == CODING_PROCESS) {
        process_id process = {0};
        ok = task_names_process(&decoder->names, value, &process, err);
        *cell = (struct cell){CELL_PROCESS, process.index};
    } else if (cell_coding_is_stack(coding)) {
        struct frame_list *frames = &decoder->stack;
        frames->count = 0;
        ok = append_stack(decoder, coding, value, err);
        stack_id stack = stack_intern(&decoder->run->profile->stacks, frames->items, frames->count);
        *cell = (struct cell){CELL_STACK, stack.index};
    } else {
        ok = decode_text(decoder, coding, value, cell, err);
    }
    return ok;
}

bool cell_decode(struct cell_decoder *decoder, enum cell_coding coding, uint64_t value,
                 struct cell *cell, struct error *err)
{
    if (coding >= CODING_NUMBER) {
        *cell = (struct cell){coding == CODING_NUMBER ? CELL_NUMBER : CELL_NANOSECONDS, value};
        return true;
    }
    if (value > NIL) {
        return bundle_unknown(decoder->run->files, err, "a cell that is an index has 64 bits");
    }
    uint32_t index = key_table_intern(&decoder->seen, key_pair(coding, (uint32_t)value));
    if (index < decoder->decoded.count) {
        *cell = decoder->decoded.items[index];
        return true;
    }
    ARRAY_PUSH(&decoder->decoded, (struct cell){CELL_UNRESOLVED});
    if (!decode_anew(decoder, coding, value, cell, err)) {
        return false;
    }
    decoder->decoded.items[index] = *cell;
    return true;
}
