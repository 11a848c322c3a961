// Describing, verifying and finding Mach-O and ELF files. Errors name the file.
#pragma once

#include "base/error.h"
#include "profile/binary.h"

struct inspection {
    const char *path;         // A binary, a debug file, an app or a dSYM.
    const char *architecture; // NULL for every slice.
    struct text_list symbol_paths;
    bool verify; // Fill each slice's census.
};

MUST_USE bool binary_inspect(const struct inspection *inspection, struct binary *out,
                             struct error *err);
/// Fills `matches`. It is an error if there is none.
MUST_USE bool binary_find(const char *uuid, struct text_list symbol_paths, struct binary *out,
                          struct error *err);
