// Reads all of an object's DWARF, to find damage that a lookup would meet only by chance.
#pragma once

#include "symbol/object.h"

struct dwarf_census {
    uint64_t units;
    uint64_t entries;
    uint64_t functions; // With code.
    uint64_t inlined_calls;
    uint64_t line_tables;
    uint64_t line_rows;
    uint32_t versions; // Bit N is set if a unit has version N.
    uint64_t problems; // Also those beyond the list.
    /// The first problem of each unit, with its place, up to 100.
    ARRAY(const char *) messages;
    struct arena arena;
};

/// Checks each unit's header and abbreviations; that each entry can be decoded, that its strings
/// and address ranges exist, and that its references lead to the start of an entry and do not
/// loop; and that each line table can be run, names only files that it lists, and never goes
/// backwards within a sequence. `census` starts zeroed.
void dwarf_verify(struct object *object, struct dwarf_census *census);
void dwarf_census_deinit(struct dwarf_census *census);
