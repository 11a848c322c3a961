// The live blocks and mappings of one process, by address.
#pragma once

#include <stdbool.h>

#include "base/array.h"

struct block {
    uint64_t address; // Never 0.
    int64_t size;
    int64_t time_ns;
    uint32_t entry;  // The owner's.
    bool is_remnant; // The second part of a mapping that was cut in two.
};

/// A zeroed table is empty. A slot whose address is 0 is free.
struct block_table {
    struct block *slots;
    size_t capacity;
    size_t count;
};

/// The slot that has the address, or else the free one in which block_table_fill can put it.
struct block *block_table_slot(struct block_table *table, uint64_t address);
void block_table_remove(struct block_table *table, struct block *slot);
void block_table_deinit(struct block_table *table);

static inline void block_table_fill(struct block_table *table, struct block *slot,
                                    struct block block)
{
    table->count += slot->address == 0;
    *slot = block;
}

/// Apart, and the highest first, because that is the order in which Linux gives them out.
struct mapping_list {
    ARRAY_FIELDS(struct block);
};

/// The range must be free.
void mapping_list_add(struct mapping_list *list, struct block mapping);
/// Removes one piece that lies within the range, and gives it. False if there is none. A piece of a
/// mapping that partly stays is a remnant.
bool mapping_list_take(struct mapping_list *list, uint64_t address, int64_t size,
                       struct block *piece);
