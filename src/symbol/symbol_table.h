// What an object's symbol table, function starts and stubs say about an address.
#pragma once

#include "symbol/object.h"
#include "symbol/range_map.h"

struct symbol {
    /// Mangled, without Mach-O's leading underscore. Empty for a stripped function whose bounds are
    /// known. Stubs are named "DYLD-STUB$$puts" in Mach-O, and "puts@plt" in ELF.
    struct str name;
    uint64_t address;
    uint64_t end;
    uint8_t rank; // Of several names for one address, the lowest rank wins.
    bool has_size;
};

/// It borrows the object's bytes. A zeroed table is empty.
struct symbol_table {
    ARRAY(struct symbol) symbols;
    struct range_map map;
    struct arena arena;
    bool is_cut_off;
};

void symbol_table_init(struct symbol_table *table, const struct object *object);
void symbol_table_deinit(struct symbol_table *table);
/// The symbol that holds a link-time address, or NULL. A symbol ends where its size, its section
/// or the next function start says, so a stripped function never takes its neighbour's name.
const struct symbol *symbol_table_find(struct symbol_table *table, uint64_t address);

/// For symbol_table_init. Without `has_size`, `end` is that of the symbol's section.
void macho_add_symbols(struct symbol_table *table, const struct object *object);
void elf_add_symbols(struct symbol_table *table, const struct object *object);
