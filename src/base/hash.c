#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/memory.h"

enum { FIRST_SIZE = 64, LARGEST_SIZE = 1 << 30 };

uint64_t hash_bytes(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}

void hash_index_grow(struct hash_index *index)
{
    uint32_t old_size = index->slots == NULL ? 0 : index->mask + 1;
    if (old_size == LARGEST_SIZE) {
        memory_exhausted();
    }
    uint32_t size = old_size == 0 ? FIRST_SIZE : old_size * 2;
    struct hash_slot *slots = memory_allocate_written(size, sizeof *slots);
    for (uint32_t i = 0; i < old_size; i++) {
        struct hash_slot slot = index->slots[i];
        if (slot.index_plus_one != 0) {
            uint32_t position = slot.hash & (size - 1);
            while (slots[position].index_plus_one != 0) {
                position = (position + 1) & (size - 1);
            }
            slots[position] = slot;
        }
    }
    memory_free(index->slots);
    // A table grows when it is three quarters full.
    *index = (struct hash_index){slots, size - 1, (size - old_size) / 4 * 3};
}

void hash_index_deinit(struct hash_index *index)
{
    memory_free(index->slots);
    *index = (struct hash_index){0};
}

static bool follow(const struct key_table *table, struct hash_probe *probe, uint64_t key,
                   uint32_t *number)
{
    while (hash_index_next(&table->index, probe, number)) {
        if (table->keys.items[*number] == key) {
            return true;
        }
    }
    return false;
}

static uint32_t hash_key(uint64_t key)
{
    return (uint32_t)hash_mix(hash_mix(1, key), 0);
}

uint32_t key_table_intern(struct key_table *table, uint64_t key)
{
    struct hash_probe probe = hash_index_probe(&table->index, hash_key(key));
    uint32_t number = 0;
    if (!follow(table, &probe, key, &number)) {
        number = (uint32_t)table->keys.count;
        hash_index_insert(&table->index, probe, number);
        ARRAY_PUSH(&table->keys, key);
    }
    return number;
}

bool key_table_find(const struct key_table *table, uint64_t key, uint32_t *number)
{
    uint32_t hash = hash_key(key);
    struct hash_probe probe = {hash, hash & table->index.mask};
    return table->keys.count > 0 && follow(table, &probe, key, number);
}

void key_table_deinit(struct key_table *table)
{
    array_deinit(&table->keys);
    hash_index_deinit(&table->index);
}
