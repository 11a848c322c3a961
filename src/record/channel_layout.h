// The memory that a recorded program shares with the recorder. runtime/channel.h writes it, and
// record/channel.h reads it.
//
// It is a pool of chunks. A thread claims one and appends messages to it, with no lock and no
// system call; the recorder frees it once it is closed and read. What a thread has published stays
// when its process crashes or calls exec.
#pragma once

#include <stdatomic.h>
#include <stdint.h>

/// Holds the id of a System V segment, a dash, and the segment's `token`. Such a segment needs no
/// file and no descriptor, which the program might close.
#define CHANNEL_VARIABLE "TRACEGIST_CHANNEL"

enum {
    CHANNEL_VERSION = 1,
    CHANNEL_CHUNKS = 2048,
    CHANNEL_CHUNK_BYTES = 128 * 1024, // Only pages that are written take memory.
    CHANNEL_MAX_PAYLOAD = CHANNEL_CHUNK_BYTES - 16,
};

/// The recorder passes over a type that it does not know.
enum channel_type {
    CHANNEL_EXEC = 1,         // The path of the executable.
    CHANNEL_FORK = 2,         // The parent's pid, in 64 bits.
    CHANNEL_MAPS = 3,         // Lines of /proc/self/maps.
    CHANNEL_THREAD_START = 4, // A struct channel_thread.
    CHANNEL_THREAD_END = 5,   // The same.
    CHANNEL_SAMPLE = 6,       // A struct channel_sample, and then the stack.
    CHANNEL_SIGNPOST = 32,    // See record/signpost_layout.h.
    CHANNEL_ALLOCS = 48,      // The first of several: see record/allocs_layout.h.
};

/// The payload follows, padded to eight bytes.
struct channel_header {
    uint32_t type;
    uint32_t size; // Of the payload.
    int64_t time_ns;
};

enum chunk_state { CHUNK_FREE, CHUNK_CLAIMED, CHUNK_OPEN, CHUNK_CLOSED };

struct channel_chunk {
    _Alignas(64) _Atomic uint32_t state;
    _Atomic uint32_t published_bytes;
    int32_t pid;
    int32_t tid;
    uint64_t serial; // Orders the chunks of a thread.
};

struct channel_memory {
    uint64_t version;
    uint64_t token;
    int64_t timer_period_ns; // 0 unless the timer sampler is wanted.
    _Atomic uint32_t is_open;
    uint32_t traces_allocs;
    uint64_t allocs_interval_bytes; // 0 traces every block.
    _Alignas(64) _Atomic uint64_t dropped;
    _Atomic uint64_t next_serial;
    _Atomic uint32_t chunks_used; // No chunk from here on was ever claimed.
    struct channel_chunk chunks[CHANNEL_CHUNKS];
    _Alignas(4096) char bytes[CHANNEL_CHUNKS][CHANNEL_CHUNK_BYTES];
};

struct channel_thread {
    int64_t cpu_ns;
    char name[16];
};

struct channel_sample {
    int64_t weight_ns;
    uint64_t stack_address;
    uint64_t registers[33]; // By DWARF number, as in record/machine.h.
};

static inline uint32_t channel_message_bytes(uint32_t payload_size)
{
    return (uint32_t)sizeof(struct channel_header) + (payload_size + 7) / 8 * 8;
}
