#include "record/channel.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/clock.h"

extern const struct channel_handler signpost_handler;
extern const struct channel_handler allocs_handler;
extern const struct channel_handler timer_handler;

static const struct channel_handler *const handlers[] = {
    &signpost_handler,
    &allocs_handler,
    &timer_handler,
};

enum { HANDLER_COUNT = sizeof handlers / sizeof(void *) };

bool channel_init(struct channel *channel, int64_t timer_period_ns, struct error *err)
{
    *channel = (struct channel){0};
    int id = shmget(IPC_PRIVATE, sizeof *channel->memory, IPC_CREAT | SHM_NORESERVE | 0600);
    void *memory = id < 0 ? NULL : shmat(id, NULL, 0);
    int failure = errno;
    if (id >= 0) {
        // Linux lets others attach a removed segment, and frees it when the last has gone.
        shmctl(id, IPC_RMID, NULL);
    }
    if (memory == NULL || (intptr_t)memory == -1) {
        return error_set(err, ERROR_SYSTEM,
                         "cannot share memory with the program: %s; check kernel.shmmax and "
                         "`ulimit -v`",
                         strerror(failure));
    }
    channel->memory = memory;
    channel->memory->version = CHANNEL_VERSION;
    channel->memory->token = (uint64_t)clock_now_ns();
    channel->memory->timer_period_ns = timer_period_ns;
    channel->memory->is_open = true;
    snprintf(channel->variable, sizeof channel->variable, CHANNEL_VARIABLE "=%d-%" PRIu64, id,
             channel->memory->token);
    channel->readers = arena_allocate(&channel->arena, CHANNEL_CHUNKS, sizeof *channel->readers);
    channel->states = arena_allocate(&channel->arena, HANDLER_COUNT, sizeof(void *));
    for (size_t i = 0; i < HANDLER_COUNT; i++) {
        channel->states[i] = arena_allocate(&channel->arena, 1, handlers[i]->state_size + 1);
    }
    return true;
}

void channel_deinit(struct channel *channel)
{
    if (channel->memory != NULL) {
        channel->memory->is_open = false;
        shmdt(channel->memory);
    }
    array_deinit(&channel->queue);
    arena_deinit(&channel->arena);
    *channel = (struct channel){0};
}

static uint32_t chunks_used(const struct channel *channel)
{
    uint32_t used = channel->memory == NULL ? 0 : channel->memory->chunks_used;
    return SMALLER(used, CHANNEL_CHUNKS);
}

/// Copies the next header, which the program could change under us. False if there is none.
static bool peek(struct channel *channel, uint32_t chunk)
{
    struct chunk_reader *reader = &channel->readers[chunk];
    if (reader->read_bytes + sizeof reader->next > reader->known_bytes) {
        return false;
    }
    memcpy(&reader->next, channel->memory->bytes[chunk] + reader->read_bytes, sizeof reader->next);
    if (reader->next.size > CHANNEL_MAX_PAYLOAD ||
        reader->read_bytes + channel_message_bytes(reader->next.size) > reader->known_bytes) {
        reader->read_bytes = reader->known_bytes;
        channel->memory->dropped++;
        return false;
    }
    return true;
}

static bool is_earlier(const struct channel *channel, size_t a, size_t b)
{
    const struct chunk_reader *first = &channel->readers[channel->queue.items[a]];
    const struct chunk_reader *second = &channel->readers[channel->queue.items[b]];
    return first->next.time_ns != second->next.time_ns ? first->next.time_ns < second->next.time_ns
                                                       : first->serial < second->serial;
}

static void sift_down(struct channel *channel, size_t at)
{
    uint32_t *items = channel->queue.items;
    for (size_t child = 0; (child = 2 * at + 1) < channel->queue.count; at = child) {
        child += child + 1 < channel->queue.count && is_earlier(channel, child + 1, child);
        if (!is_earlier(channel, child, at)) {
            return;
        }
        uint32_t moved = items[at];
        items[at] = items[child];
        items[child] = moved;
    }
}

void channel_refill(struct channel *channel, struct recording *recording)
{
    channel->queue.count = 0;
    for (uint32_t i = 0, used = chunks_used(channel); i < used; i++) {
        struct channel_chunk *chunk = &channel->memory->chunks[i];
        struct chunk_reader *reader = &channel->readers[i];
        // In this order, the size of a closed chunk is final.
        uint32_t state = chunk->state;
        uint32_t published = chunk->published_bytes;
        if ((state != CHUNK_OPEN && state != CHUNK_CLOSED) || chunk->pid <= 0 || chunk->tid <= 0) {
            continue;
        }
        reader->known_bytes = SMALLER(published, CHANNEL_CHUNK_BYTES);
        reader->serial = chunk->serial;
        if (reader->thread == NULL) {
            reader->thread = recording_thread(recording, chunk->pid, chunk->tid);
        }
        if (peek(channel, i)) {
            ARRAY_PUSH(&channel->queue, i);
        } else if (state == CHUNK_CLOSED) {
            *reader = (struct chunk_reader){0};
            chunk->published_bytes = 0;
            chunk->state = CHUNK_FREE;
        }
    }
    for (size_t i = channel->queue.count / 2; i-- > 0;) {
        sift_down(channel, i);
    }
}

void channel_drain(struct channel *channel, struct recording *recording, int64_t until_ns)
{
    struct index_list *queue = &channel->queue;
    while (queue->count > 0 && channel->readers[queue->items[0]].next.time_ns < until_ns) {
        uint32_t chunk = queue->items[0];
        struct chunk_reader *reader = &channel->readers[chunk];
        struct channel_header header = reader->next;
        const char *payload = channel->memory->bytes[chunk] + reader->read_bytes + sizeof header;
        struct channel_message message = {
            header.type, LARGER(header.time_ns, 0), reader->thread, {payload, header.size}};
        for (size_t i = 0; i < HANDLER_COUNT; i++) {
            if (header.type >= handlers[i]->first_type && header.type <= handlers[i]->last_type) {
                handlers[i]->handle(channel->states[i], recording, &message);
            }
        }
        reader->read_bytes += channel_message_bytes(header.size);
        if (!peek(channel, chunk)) {
            queue->items[0] = queue->items[--queue->count];
        }
        sift_down(channel, 0);
    }
}

void channel_flush(struct channel *channel, struct recording *recording, int64_t time_ns)
{
    if (channel->memory == NULL) {
        return;
    }
    for (uint32_t i = 0, used = chunks_used(channel); i < used; i++) {
        struct channel_chunk *chunk = &channel->memory->chunks[i];
        struct chunk_reader *reader = &channel->readers[i];
        if (chunk->state == CHUNK_OPEN && reader->flushed_bytes == reader->read_bytes &&
            syscall(SYS_tgkill, chunk->pid, chunk->tid, 0) != 0 && errno == ESRCH) {
            chunk->state = CHUNK_CLOSED;
        }
        reader->flushed_bytes = reader->read_bytes;
    }
    uint64_t dropped = atomic_exchange(&channel->memory->dropped, 0);
    recording->gaps[TGIST_GAP_DROPPED] += (int64_t)SMALLER(dropped, UINT32_MAX);
    for (size_t i = 0; i < HANDLER_COUNT; i++) {
        if (handlers[i]->flush != NULL) {
            handlers[i]->flush(channel->states[i], recording, time_ns);
        }
    }
}

void channel_finish(struct channel *channel, struct recording *recording, int64_t time_ns)
{
    channel_flush(channel, recording, time_ns);
    for (size_t i = 0; i < HANDLER_COUNT && channel->memory != NULL; i++) {
        if (handlers[i]->finish != NULL) {
            handlers[i]->finish(channel->states[i], recording, time_ns);
        }
    }
}
