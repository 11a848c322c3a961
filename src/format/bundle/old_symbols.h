// Up to Instruments 11, form.template itself holds the symbols of each process.
#pragma once

#include "codec/keyed_archive.h"
#include "format/bundle/image_map.h"

/// Its strings are borrowed from the form.
struct old_symbol {
    struct address_range range;
    struct str name; // Demangled, or empty.
    struct str file;
    struct str image_name;
    struct str image_path;
};

struct old_place {
    struct old_symbol symbol;
    uint64_t line;
};

/// A zeroed table is empty.
struct old_symbols {
    ARRAY(struct old_symbol) by_range;
    struct key_table addresses;     // Those that were sampled...
    ARRAY(struct old_place) places; // ...and where each is.
};

/// `fields` are the unnamed fields of one value of symbolsByPid.
void old_symbols_init(struct old_symbols *symbols, const struct keyed_list *fields);
void old_symbols_deinit(struct old_symbols *symbols);
bool old_symbols_find(const struct old_symbols *symbols, uint64_t address, struct old_place *place);
