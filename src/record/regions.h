// The memory of a live process, region by region.
#pragma once

#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"
#include "profile/memory_map.h"

/// The process is not stopped.
MUST_USE bool regions_read(pid_t pid, struct memory_map *map, struct error *err);

// What each system provides to regions_read.

/// Lists the regions, with every file as REGION_FILE. False, with the cause in errno, on failure.
bool regions_list(struct memory_map *map);
/// Calls regions_mark_stack for each thread. Returns how many threads it could not place.
size_t regions_find_stacks(struct memory_map *map);
/// Sets `path` to one by which we can open the very file that the region maps.
void regions_locate_file(const struct memory_map *map, const struct region *region,
                         struct buffer *path);

/// Makes the region around `address` the stack of a thread. False if there is none.
bool regions_mark_stack(struct memory_map *map, uint64_t address, int64_t tid, struct str name);
