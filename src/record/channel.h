// The recorder's end of the channel from inside the program. A new kind of message is a handler in
// a file of its own, and a row in the table in channel_linux.c.
#pragma once

#include "record/channel_layout.h"
#include "record/recording.h"

struct channel_message {
    uint32_t type;
    int64_t time_ns;
    struct traced_thread *thread;
    struct str payload; // Aligned to eight bytes. The program may have damaged it.
};

/// Gets the messages of all threads in the order of their times.
struct channel_handler {
    uint32_t first_type;
    uint32_t last_type;
    size_t state_size; // Its state is zeroed for each run.
    void (*handle)(void *state, struct recording *recording, const struct channel_message *message);
    /// Called a few times a second, before records go to the file. May be NULL.
    void (*flush)(void *state, struct recording *recording, int64_t time_ns);
    /// Called after the last flush, to write the rest and release the state. May be NULL.
    void (*finish)(void *state, struct recording *recording, int64_t time_ns);
};

struct chunk_reader {
    uint32_t read_bytes;
    uint32_t known_bytes;
    uint32_t flushed_bytes; // `read_bytes` at the last flush.
    struct channel_header next;
    uint64_t serial;
    struct traced_thread *thread;
};

/// A zeroed channel is closed: it can be drained, and has no messages.
struct channel {
    struct channel_memory *memory;
    char variable[64]; // NAME=VALUE, for the program's environment.
    struct chunk_reader *readers;
    struct index_list queue; // A heap of the chunks with unread messages.
    void **states;
    struct arena arena;
};

MUST_USE bool channel_init(struct channel *channel, int64_t timer_period_ns, struct error *err);
void channel_deinit(struct channel *channel);
/// Notes what has been published. Read the clock for `until_ns` first.
void channel_refill(struct channel *channel, struct recording *recording);
/// Handles the messages from before `until_ns`.
void channel_drain(struct channel *channel, struct recording *recording, int64_t until_ns);
/// Also frees the chunks of threads that are gone.
void channel_flush(struct channel *channel, struct recording *recording, int64_t time_ns);
void channel_finish(struct channel *channel, struct recording *recording, int64_t time_ns);
