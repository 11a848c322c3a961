// Where output goes. A writer appends to `pending` and calls sink_drain now and then, so that a
// large export never sits in memory whole.
#pragma once

#include "base/buffer.h"

struct sink {
    struct buffer pending;
    /// Takes the bytes and remembers a failure for its owner. When NULL, all stays in `pending`.
    void (*write)(void *context, struct str bytes);
    void *context;
};

static inline void sink_flush(struct sink *sink)
{
    if (sink->write != NULL) {
        sink->write(sink->context, buffer_str(&sink->pending));
        sink->pending.length = 0;
    }
}

/// Flushes once enough has gathered to be worth a system call.
static inline void sink_drain(struct sink *sink)
{
    if (sink->pending.length >= (size_t)128 * 1024) {
        sink_flush(sink);
    }
}

static inline void sink_deinit(struct sink *sink)
{
    buffer_deinit(&sink->pending);
}
