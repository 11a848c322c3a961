// Passes the allocation tracer's events on to the file, in batches of one thread each.
#include "base/cursor.h"
#include "record/allocs_layout.h"
#include "record/channel.h"

enum { BATCH_BYTES = 256 * 1024, MOST_EVENT_BYTES = 64, MOST_NAMED_GAPS = 8 };

struct allocs_state {
    bool is_announced;
    struct key_table hashes;
    struct index_list stacks; // For each hash.
    uint64_t last_hash;
    uint32_t last_stack;
    struct key_table programs; // The hashes of the paths of those that were traced or told of.
    size_t gap_count;

    struct buffer events;
    uint64_t event_count;
    const struct traced_thread *thread;
    uint64_t time_ns;
    uint64_t address;
};

static void end_batch(struct allocs_state *state, struct recording *recording)
{
    if (state->event_count > 0) {
        struct buffer *out = recording_out(recording);
        size_t start = tgist_begin(out, TGIST_ALLOCS_EVENTS);
        tgist_number(out, state->thread->id);
        tgist_number(out, state->event_count);
        buffer_append(out, buffer_str(&state->events));
        tgist_end(out, start);
    }
    state->events.length = 0;
    state->event_count = state->time_ns = state->address = 0;
}

static void put_gap(struct allocs_state *state, struct recording *recording, enum allocs_gap gap,
                    const struct traced_process *process)
{
    if (state->gap_count++ < MOST_NAMED_GAPS) {
        struct buffer *out = recording_out(recording);
        size_t start = tgist_begin(out, TGIST_ALLOCS_GAP);
        tgist_number(out, gap);
        tgist_text(out, str_base_name(str_from(process->path)));
        tgist_end(out, start);
    }
}

/// True the first time for each program.
static bool meet_program(struct allocs_state *state, const struct traced_process *process)
{
    size_t known = state->programs.keys.count;
    return key_table_intern(&state->programs, hash_bytes(process->path, strlen(process->path))) ==
           known;
}

static void on_stack(struct allocs_state *state, struct recording *recording,
                     const struct channel_message *message)
{
    struct channel_stack head;
    if (message->payload.length < sizeof head) {
        return;
    }
    memcpy(&head, message->payload.chars, sizeof head);
    if (key_table_intern(&state->hashes, head.hash) == state->stacks.count) {
        const void *addresses = message->payload.chars + sizeof head;
        size_t count = (message->payload.length - sizeof head) / sizeof(uint64_t);
        ARRAY_PUSH(&state->stacks, recording_stack(recording, message->thread->process, addresses,
                                                   count, head.is_complete != 0));
    }
}

static uint32_t find_stack(struct allocs_state *state, uint64_t hash)
{
    uint32_t number = 0;
    if (hash != state->last_hash) {
        state->last_hash = hash;
        state->last_stack =
            key_table_find(&state->hashes, hash, &number) ? state->stacks.items[number] : 0;
    }
    return state->last_stack;
}

static inline char *put_number(char *out, uint64_t value)
{
    return out + tgist_encode_number(value, out);
}

static void on_event(struct allocs_state *state, struct recording *recording,
                     enum allocs_event event, const struct channel_message *message)
{
    unsigned count = allocs_field_count(event);
    const uint64_t *fields = (const void *)message->payload.chars;
    uint64_t size = count > 1 && message->payload.length >= 2 * sizeof *fields ? fields[1] : 0;
    if (message->payload.length < count * sizeof *fields) {
        recording->gaps[TGIST_GAP_DROPPED]++;
        return;
    }
    if (message->thread != state->thread || state->events.length > BATCH_BYTES) {
        end_batch(state, recording);
        state->thread = message->thread;
    }
    uint64_t time_ns = LARGER(recording_time(recording, message->time_ns), state->time_ns);
    char *start = buffer_reserve(&state->events, MOST_EVENT_BYTES);
    char *out = put_number(put_number(start, event), time_ns - state->time_ns);
    if (count > 0) {
        uint64_t address = fields[0];
        uint64_t step = address - state->address;
        out = put_number(out, step << 1 ^ -(step >> 63));
        state->address = address;
    }
    out = count > 1 ? put_number(out, SMALLER(size, ALLOCS_MAX_BYTES)) : out;
    out = count > 2 ? put_number(out, find_stack(state, fields[2])) : out;
    state->events.length += (size_t)(out - start);
    state->event_count++;
    state->time_ns = time_ns;
}

static void handle(void *context, struct recording *recording,
                   const struct channel_message *message)
{
    struct allocs_state *state = context;
    uint32_t type = message->type - CHANNEL_ALLOCS;
    if (!state->is_announced) {
        TGIST_PUT(recording_out(recording), TGIST_ALLOCS_TRACED, recording->allocs_interval_bytes);
        state->is_announced = recording->has_allocs = true;
    }
    if (type < ALLOCS_EVENTS) {
        on_event(state, recording, type, message);
    } else if (type == ALLOCS_STACK) {
        on_stack(state, recording, message);
    } else {
        uint64_t gap = cursor_u64(&(struct cursor){.bytes = message->payload});
        meet_program(state, message->thread->process);
        if (gap != ALLOCS_NO_GAP && gap < ALLOCS_GAPS) {
            put_gap(state, recording, (enum allocs_gap)gap, message->thread->process);
        }
    }
}

static void flush(void *state, struct recording *recording, int64_t time_ns)
{
    (void)time_ns;
    end_batch(state, recording);
}

/// Only the perf sampler hears of every program that is started.
static void finish(void *context, struct recording *recording, int64_t time_ns)
{
    (void)time_ns;
    struct allocs_state *state = context;
    bool knows_programs = !recording->is_preloaded || !recording->has_allocs;
    for (size_t i = 0; i < recording->processes.count && recording->wants_allocs && knows_programs;
         i++) {
        const struct traced_process *process = recording->processes.items[i];
        if (meet_program(state, process) && (process->path[0] != '\0' || !recording->has_allocs)) {
            put_gap(state, recording, ALLOCS_NOT_LOADED, process);
        }
    }
    key_table_deinit(&state->hashes);
    array_deinit(&state->stacks);
    key_table_deinit(&state->programs);
    buffer_deinit(&state->events);
}

const struct channel_handler allocs_handler = {
    CHANNEL_ALLOCS, CHANNEL_ALLOCS + ALLOCS_GAP, sizeof(struct allocs_state), handle, flush,
    finish};
