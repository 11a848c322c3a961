// libtracegist-signpost: sends signposts to the recorder, if the program runs under one.
#include <pthread.h>
#include <string.h>

#include "channel.h"
#include "record/signpost_layout.h"
#include "tracegist/signpost.h"
#include "tracegist/signpost_message.h"

enum {
    MOST_PAYLOAD =
        sizeof(struct channel_signpost) + 3 * (size_t)SIGNPOST_NAME_BYTES + TG_MESSAGE_BYTES_,
    ID_BLOCK_BITS = 20,
    /// Looking through a full channel is slow, so this many are dropped before the next look.
    DROPS_BETWEEN_LOOKS = 64,
};

struct thread_state {
    struct channel_writer writer;
    uint64_t last_id;
    uint32_t drops_to_go;
    bool closes_at_exit;
};

static CHANNEL_THREAD_LOCAL struct thread_state own;
static struct channel_memory *_Atomic recorder;
static pthread_key_t exit_key;
static _Atomic bool has_exit_key;

static void leave_thread(void *unused)
{
    (void)unused;
    own.closes_at_exit = false;
    channel_close(&own.writer);
}

/// Before the program can change its environment.
__attribute__((constructor)) static void start(void)
{
    recorder = channel_attach();
    has_exit_key = recorder != NULL && pthread_key_create(&exit_key, leave_thread) == 0;
}

/// A plug-in that holds this code can be unloaded before its threads end.
__attribute__((destructor)) static void stop(void)
{
    if (atomic_exchange(&has_exit_key, false)) {
        pthread_key_delete(exit_key);
    }
}

bool tg_is_heard_(struct tg_log *signpost_log)
{
    struct channel_memory *memory = recorder;
    // The constructors of the program can run before ours.
    if (memory == NULL) {
        recorder = memory = channel_attach();
    }
    if (memory != NULL && memory->is_open) {
        return true;
    }
    __atomic_store_n(&signpost_log->may_be_heard_, 0, __ATOMIC_RELAXED);
    return false;
}

/// Blocks are numbered in the recorder's memory, so that two copies of this library differ too.
tg_signpost_id tg_new_id_(struct tg_log *signpost_log)
{
    (void)signpost_log;
    if (own.last_id % (1U << ID_BLOCK_BITS) == 0) {
        own.last_id = (recorder->next_serial++ + 1) << ID_BLOCK_BITS;
    }
    return ++own.last_id;
}

tg_signpost_id tg_object_id_(struct tg_log *signpost_log, const void *object)
{
    (void)signpost_log;
    return (uintptr_t)object | UINT64_C(1) << 63;
}

/// Not with memcpy. ThreadSanitizer sees that even in a library that was built without it, but not
/// how a chunk passes from one thread to the next, and would report a race.
static char *put_name(char *out, const char *name, uint8_t *length_out)
{
    size_t length = name == NULL ? 0 : strnlen(name, SIGNPOST_NAME_BYTES);
    size_t done = 0;
    for (; done + sizeof(uint64_t) <= length; done += sizeof(uint64_t)) {
        __builtin_memcpy(out + done, name + done, sizeof(uint64_t));
        __asm__("" : "+r"(done));
    }
    for (; done < length; done++) {
        out[done] = name[done];
        __asm__("" : "+r"(done));
    }
    *length_out = (uint8_t)length;
    return out + length;
}

static struct channel_signpost *reserve(void)
{
    if (own.drops_to_go > 0) {
        own.drops_to_go--;
        recorder->dropped++;
        return NULL;
    }
    if (!own.closes_at_exit && has_exit_key) {
        own.closes_at_exit = true;
        pthread_setspecific(exit_key, &own);
    }
    struct channel_signpost *room = channel_reserve(&own.writer, MOST_PAYLOAD);
    if (room == NULL && !own.writer.is_busy) {
        own.drops_to_go = DROPS_BETWEEN_LOOKS;
    }
    return room;
}

void tg_send_(enum tg_kind_ kind, struct tg_log *signpost_log, tg_signpost_id id, const char *name,
              const struct tg_argument_ *arguments)
{
    // The clock is read so that this work lies outside the interval.
    int64_t time_ns = kind == TG_BEGIN_ ? 0 : channel_now_ns();
    struct channel_signpost *signpost = reserve();
    if (signpost == NULL) {
        return;
    }
    signpost->id = id;
    signpost->kind = (uint8_t)kind;
    char *end = put_name(signpost->text, signpost_log->subsystem, &signpost->lengths[0]);
    end = put_name(end, signpost_log->category, &signpost->lengths[1]);
    end = put_name(end, name, &signpost->lengths[2]);
    end = tg_put_message_(end, arguments);
    channel_publish(&own.writer, CHANNEL_SIGNPOST, (size_t)(end - (char *)signpost),
                    kind == TG_BEGIN_ ? channel_now_ns() : time_ns);
}
