// Apple's linkers leave DWARF in the object files, and note in the symbol table where each function
// came from. This follows those notes, as dsymutil does, for a build that has no dSYM.
#pragma once

#include "symbol/symbolizer.h"

struct debug_map;

bool debug_map_is_present(const struct object *object);
/// Borrows both arguments. An object file is opened when an address needs it.
struct debug_map *debug_map_create(const struct object *binary, struct warning_list *warnings);
/// NULL is allowed.
void debug_map_destroy(struct debug_map *map);
/// As dwarf_lookup. An object file that is missing, or changed since linking, gives a warning.
bool debug_map_lookup(struct debug_map *map, uint64_t address, struct location *out,
                      bool *is_linkage_name);
