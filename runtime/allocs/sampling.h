// Sampling allocations: each byte is chosen with the same chance, and a block with any of its
// bytes.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { SAMPLED_BUCKET_BITS = 16 };

/// How many sampled blocks are live in each bucket. It lets most frees pass with one load.
extern _Atomic uint8_t sampled_counts[1 << SAMPLED_BUCKET_BITS]
    __attribute__((visibility("hidden")));

static inline uint64_t sampled_bucket(const void *block)
{
    return (uint64_t)block * 0x9E3779B97F4A7C15U >> (64 - SAMPLED_BUCKET_BITS);
}

static inline bool sampled_may_hold(const void *block)
{
    return atomic_load_explicit(&sampled_counts[sampled_bucket(block)], memory_order_relaxed) != 0;
}

void sampled_add(const void *block);
/// True if the block was added. In a bucket that once overflowed, it is true for every block.
bool sampled_remove(const void *block);
/// The bytes up to and including the next chosen one. `random` is any state, and is advanced.
uint64_t sampling_draw(uint64_t *random, uint64_t interval_bytes);
