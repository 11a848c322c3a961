#include "channel.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAUSE_NS = 1000000, MOST_PAUSES = 5000 };

static struct channel_memory *_Atomic shared;
/// On a page that any kind of fork clears, so that a child never writes into its parent's chunk.
static _Atomic int32_t *_Atomic own_pid;
static _Atomic bool has_given_up;

static struct channel_memory *map_segment(const char *variable)
{
    char *rest = NULL;
    int id = (int)strtol(variable, &rest, 10);
    struct shmid_ds status;
    if (*rest != '-' || shmctl(id, IPC_STAT, &status) != 0 ||
        status.shm_segsz != sizeof(struct channel_memory)) {
        return NULL;
    }
    struct channel_memory *memory = shmat(id, NULL, 0);
    if ((intptr_t)memory == -1) {
        return NULL;
    }
    // The recorder may be long gone, and its id given to another segment.
    if (memory->version != CHANNEL_VERSION || memory->token != strtoull(rest + 1, NULL, 10)) {
        shmdt(memory);
        return NULL;
    }
    madvise(memory, sizeof *memory, MADV_DONTDUMP);
    return memory;
}

struct channel_memory *channel_attach(void)
{
    const char *variable = getauxval(AT_SECURE) != 0 ? NULL : getenv(CHANNEL_VARIABLE);
    if (shared != NULL || variable == NULL) {
        return shared;
    }
    int saved_errno = errno;
    struct channel_memory *memory = map_segment(variable);
    // Not mmap(), which the allocation tracer would count as the program's.
    void *page = memory == NULL
                     ? MAP_FAILED
                     : (void *)syscall(SYS_mmap, NULL, sizeof *own_pid, PROT_READ | PROT_WRITE,
                                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page != MAP_FAILED) {
        madvise(page, sizeof *own_pid, MADV_WIPEONFORK);
        // Of two threads that get here at once, one leaves a spare mapping behind.
        atomic_compare_exchange_strong(&own_pid, &(_Atomic int32_t *){NULL}, page);
        atomic_compare_exchange_strong(&shared, &(struct channel_memory *){NULL}, memory);
    }
    errno = saved_errno;
    return shared;
}

/// Takes the first free chunk, so that few pages are ever touched.
static bool claim(struct channel_writer *writer, struct channel_memory *memory, int32_t tid)
{
    for (uint32_t i = 0; i < CHANNEL_CHUNKS; i++) {
        struct channel_chunk *chunk = &memory->chunks[i];
        if (chunk->state != CHUNK_FREE ||
            !atomic_compare_exchange_strong(&chunk->state, &(uint32_t){CHUNK_FREE},
                                            CHUNK_CLAIMED)) {
            continue;
        }
        for (uint32_t used = memory->chunks_used;
             used <= i && !atomic_compare_exchange_weak(&memory->chunks_used, &used, i + 1);) {
        }
        chunk->pid = writer->pid;
        chunk->tid = tid;
        chunk->serial = memory->next_serial++;
        chunk->state = CHUNK_OPEN;
        writer->chunk = chunk;
        writer->bytes = memory->bytes[i];
        writer->used_bytes = 0;
        return true;
    }
    return false;
}

void channel_close(struct channel_writer *writer)
{
    if (writer->chunk != NULL && writer->pid == *own_pid) {
        writer->chunk->state = CHUNK_CLOSED;
    }
    writer->chunk = NULL;
}

static bool take_new_chunk(struct channel_writer *writer, struct channel_memory *memory)
{
    int saved_errno = errno;
    channel_close(writer);
    if (*own_pid == 0) {
        *own_pid = getpid();
    }
    if (writer->pid != *own_pid) {
        writer->pid = *own_pid;
        writer->tid = (int32_t)syscall(SYS_gettid);
    }
    bool is_claimed = memory->is_open && claim(writer, memory, writer->tid);
    for (int pauses = 1; !is_claimed && writer->waits_when_full && memory->is_open && !has_given_up;
         pauses++) {
        // Not nanosleep(), at which a thread can be cancelled.
        syscall(SYS_nanosleep, &(struct timespec){0, PAUSE_NS}, NULL);
        is_claimed = claim(writer, memory, writer->tid);
        if (pauses == MOST_PAUSES) {
            has_given_up = true;
        }
    }
    errno = saved_errno;
    return is_claimed;
}

static void set_busy(struct channel_writer *writer, bool is_busy)
{
    atomic_signal_fence(memory_order_seq_cst);
    atomic_store_explicit(&writer->is_busy, is_busy, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
}

void *channel_reserve(struct channel_writer *writer, size_t size)
{
    struct channel_memory *memory = shared;
    if (memory == NULL) {
        return NULL;
    }
    if (!writer->is_busy && size <= CHANNEL_MAX_PAYLOAD) {
        set_busy(writer, true);
        if ((writer->chunk != NULL && writer->pid == *own_pid &&
             writer->used_bytes + channel_message_bytes((uint32_t)size) <= CHANNEL_CHUNK_BYTES) ||
            take_new_chunk(writer, memory)) {
            return writer->bytes + writer->used_bytes + sizeof(struct channel_header);
        }
        set_busy(writer, false);
    }
    memory->dropped++;
    return NULL;
}

void channel_publish(struct channel_writer *writer, uint32_t type, size_t size, int64_t time_ns)
{
    struct channel_header header = {type, (uint32_t)size, time_ns};
    memcpy(writer->bytes + writer->used_bytes, &header, sizeof header);
    writer->used_bytes += channel_message_bytes(header.size);
    atomic_store_explicit(&writer->chunk->published_bytes, writer->used_bytes,
                          memory_order_release);
    set_busy(writer, false);
}

void channel_send(struct channel_writer *writer, uint32_t type, const void *payload, size_t size)
{
    void *room = channel_reserve(writer, size);
    if (room != NULL) {
        channel_copy(room, payload, size);
        channel_publish(writer, type, size, channel_now_ns());
    }
}
