// Hash tables that hold indexes into an array of the caller's, so that no key is stored twice.
//
//     struct hash_probe probe = hash_index_probe(&index, hash);
//     for (uint32_t i = 0; hash_index_next(&index, &probe, &i);)
//         if (equal(items[i], key)) return i;
//     hash_index_insert(&index, probe, new_index);
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "base/str.h"

struct hash_slot {
    uint32_t hash;
    uint32_t index_plus_one; // 0 marks a free slot.
};

/// A zeroed index is empty.
struct hash_index {
    struct hash_slot *slots;
    uint32_t mask;
    uint32_t room; // Insertions left before the table must grow.
};

struct hash_probe {
    uint32_t hash;
    uint32_t position;
};

uint64_t hash_bytes(const void *bytes, size_t size);

static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 32;
}

void hash_index_grow(struct hash_index *index);
void hash_index_deinit(struct hash_index *index);

static inline struct hash_probe hash_index_probe(struct hash_index *index, uint64_t hash)
{
    if (index->room == 0) {
        hash_index_grow(index);
    }
    return (struct hash_probe){(uint32_t)hash, (uint32_t)hash & index->mask};
}

/// Starts loading the slot that a later probe for `hash` will read.
static inline void hash_index_prefetch(const struct hash_index *index, uint64_t hash)
{
    if (index->slots != NULL) {
        __builtin_prefetch(&index->slots[(uint32_t)hash & index->mask]);
    }
}

/// Gives the next entry with the probe's hash, or false when there is none.
static inline bool hash_index_next(const struct hash_index *index, struct hash_probe *probe,
                                   uint32_t *found)
{
    for (;;) {
        struct hash_slot slot = index->slots[probe->position];
        if (slot.index_plus_one == 0) {
            return false;
        }
        probe->position = (probe->position + 1) & index->mask;
        if (slot.hash == probe->hash) {
            *found = slot.index_plus_one - 1;
            return true;
        }
    }
}

/// `probe` must have been followed to its end, with no insertion since.
static inline void hash_index_insert(struct hash_index *index, struct hash_probe probe, size_t item)
{
    index->slots[probe.position] = (struct hash_slot){probe.hash, (uint32_t)item + 1};
    index->room--;
}

/// Numbers 64-bit keys 0, 1, 2... in the order in which they are first seen.
struct key_table {
    ARRAY(uint64_t) keys;
    struct hash_index index;
};

static inline uint64_t key_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/// Returns the key's number. It is new if it equals the count of keys before the call.
uint32_t key_table_intern(struct key_table *table, uint64_t key);
bool key_table_find(const struct key_table *table, uint64_t key, uint32_t *number);
void key_table_deinit(struct key_table *table);
