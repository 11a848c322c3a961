// A file's bytes, read from disk only as they are touched.
#pragma once

#include "base/error.h"
#include "base/str.h"

/// A zeroed mapping can be released.
struct mapping {
    struct str bytes;
    int64_t modified_seconds; // Since 1970.
};

/// Refuses all but regular files, without waiting for a pipe. Errors do not repeat the path.
MUST_USE bool mapping_init(struct mapping *mapping, const char *path, struct error *err);
void mapping_deinit(struct mapping *mapping);
