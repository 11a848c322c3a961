// Functions, inlined calls and lines from DWARF 2 to 5, in Mach-O or ELF. Opening reads the first
// entry of each unit. A unit is decoded when an address hits it, and so are a function's calls.
#pragma once

#include "symbol/symbolizer.h"

struct dwarf;

/// Borrows both objects, which must not move. `supplement` is dwz's shared file, or NULL.
struct dwarf *dwarf_create(struct object *object, struct object *supplement);
/// NULL is allowed.
void dwarf_destroy(struct dwarf *dwarf);

/// Fills `out` with names as the file has them. `*is_linkage_name` tells of the outermost, which
/// is empty where only a line is known. Gives false, and no frames, if DWARF does not cover the
/// address or is damaged there.
bool dwarf_lookup(struct dwarf *dwarf, uint64_t address, struct location *out,
                  bool *is_linkage_name);
/// Adds a warning for the first damage that was met, once.
void dwarf_warn_of_damage(struct dwarf *dwarf, struct warning_list *warnings);
