// The members of an `ar` archive, in BSD's and GNU's spelling.
#pragma once

#include "base/cursor.h"

struct static_library {
    struct cursor in;
    struct str long_names;
};

struct library_member {
    struct str name;
    struct str bytes;
    uint64_t modified_seconds; // 0 in a reproducible build.
};

/// What is not an archive has no members.
struct static_library static_library_open(struct str bytes);
/// Gives false at the end, and where the archive is damaged.
bool static_library_next(struct static_library *library, struct library_member *member);
