// Which code is the user's own, and which is the system's.
#pragma once

#include "query/selection.h"

/// Sets `is_system[i]` for each function of the system: the operating system's libraries, runtime
/// internals linked into the program, and code whose source belongs to a toolchain. Fails if
/// --own or --system names no module.
MUST_USE bool ownership_find(const struct selection *selection, bool *is_system, struct error *err);

/// True for the path of a binary that came with the operating system or with a simulator.
bool ownership_is_system_path(struct str path);
/// True for a source file of a compiler, its standard library or an SDK.
bool ownership_is_toolchain_source(struct str path);
