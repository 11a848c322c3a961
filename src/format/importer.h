// Turning a file into part of a profile. Importers never print; partial data is a warning.
#pragma once

#include "codec/source.h"
#include "profile/builder.h"
#include "profile/heap.h"

/// Kinds of table. A format that keeps its tables apart reads only those that are wanted, and
/// lists the others.
enum import_wants {
    WANT_SAMPLES = 1,
    WANT_INTERVALS = 2, // Hangs, hitches and thermal states.
    WANT_SIGNPOSTS = 4,
    WANT_CONTENTS = 8, // Every run, and how many rows each table has.
    WANT_ALLOCATIONS = 16,
    WANT_OWN_ALLOCATIONS = 32, // Only those of our recordings, which need no other program.
};

struct import_options {
    struct progress progress;
    uint32_t run;      // The number of the run that is wanted, or 0 for the last that has data.
    unsigned wants;    // Of enum import_wants.
    const char *table; // The table of samples that is wanted, or NULL for the best.
    bool via_xctrace;
    struct heap_window window; // Allocation events are too many to select from later.
};

struct importer {
    const char *name;
    /// Looks at content, never at the extension.
    bool (*detect)(const struct source *source);
    /// Adds to the profile's newest origin. Errors need not name the file.
    bool (*read)(struct source *source, const struct import_options *options,
                 struct profile *profile, struct error *err);
};

/// Adds the file at `path`, whatever its format, to `profile`. "-" is standard input.
MUST_USE bool import_file(const char *path, const struct import_options *options,
                          struct profile *profile, struct error *err);
/// The same for a source that is open.
MUST_USE bool import_source(struct source *source, const struct import_options *options,
                            struct profile *profile, struct error *err);

/// How much a profile held before a read that may have to be taken back.
struct import_mark {
    size_t runs;
    size_t tables;
    size_t intervals;
    size_t warnings;
    size_t signposts;
    size_t heaps;
};

struct import_mark import_mark(const struct profile *profile);
/// Removes the runs, tables, intervals and warnings since the mark. What was interned stays.
void import_roll_back(struct profile *profile, struct import_mark mark);

/// Interns the readable form of a symbol's name.
string_id import_name(struct profile *profile, struct str name);
/// Warns that the newest origin ends early. `kept` says what was read, such as "12 whole rows".
void import_warn_truncated(struct profile *profile, const char *kept);
/// The name of the file that is being read.
const char *import_file_name(const struct profile *profile);
