// The symbol archives of a bundle, which all of its runs share. Each is read when first needed.
#pragma once

#include "format/bundle/files.h"
#include "format/bundle/symbol_archive.h"
#include "profile/profile.h"

struct shelved_archive {
    struct buffer bytes;
    struct symbol_archive archive;
};

/// Set `files` and `profile`.
struct symbol_library {
    struct bundle_files *files;
    struct profile *profile;
    bool skips_unknown; // An archive of an unknown version is a warning, not an unknown layout.
    bool met_unknown;
    struct string_table uuids;
    ARRAY(struct shelved_archive) shelf; // By the id of the UUID.
};

void symbol_library_deinit(struct symbol_library *library);
/// Gives an archive that knows no symbol if the bundle has none for this UUID.
MUST_USE bool symbol_library_find(struct symbol_library *library, const char *uuid,
                                  struct symbol_archive *archive, struct error *err);
