// Telling whether files have changed, without reading them.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// A zeroed stamp covers nothing.
struct stamp {
    uint64_t hash;
    size_t file_count;
    /// An equal hash later would prove nothing: there were too many files to visit, or one changed
    /// so lately that a second change could get the same time.
    bool is_unsure;
};

/// Adds the identity, size and times of the file, or of the folder and all that is in it.
void stamp_add(struct stamp *stamp, const char *path);
