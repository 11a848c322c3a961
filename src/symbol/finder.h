// Finds the symbols of an image by its UUID or build id. Those of another build are never used.
#pragma once

#include "symbol/symbolizer.h"

struct wanted_image {
    struct build_id id; // Without one, nothing is found.
    const char *name;   // For messages, and to tell other builds of it from other programs.
    const char *path;   // Where the binary was when it ran. May be NULL.
    /// Also ask Spotlight and look through Xcode's folders, which can take seconds.
    bool search_widely;
};

/// A slice of a file that a search came across.
struct symbol_file {
    const char *path;   // For a member of a zip, the zip's.
    const char *member; // NULL unless it is in a zip.
    size_t slice;
    const char *architecture;
    struct build_id id;
    enum symbol_quality quality;
    bool is_given; // It is under one of the finder's paths.
};

struct symbol_file_list {
    ARRAY_FIELDS(struct symbol_file);
};

struct symbol_search {
    struct symbolizer *symbolizer;   // NULL if no file of that build was found.
    struct symbol_file_list matches; // The files of that build.
    struct symbol_file_list others;  // Files of other builds that have the image's name.
};

struct symbol_finder;

/// Each of `paths` is a dSYM, a binary, a folder, an .xcarchive or a zip. They and `warnings` are
/// borrowed. Gives NULL if a path does not exist, or is a file of another kind.
struct symbol_finder *symbol_finder_create(struct text_list paths, struct warning_list *warnings,
                                           struct error *err);
/// Destroys its searches and symbolizers too. NULL is allowed.
void symbol_finder_destroy(struct symbol_finder *finder);
/// For CLEANUP.
void symbol_finder_release(struct symbol_finder **finder);

/// Looks in the finder's paths, at and beside the binary, and in the system's debug folders. The
/// result is never NULL, belongs to the finder, and is remembered by id.
const struct symbol_search *symbol_finder_find(struct symbol_finder *finder,
                                               const struct wanted_image *wanted);
/// Opens a binary, dSYM or app that the user or a live process names, and looks for its debug
/// file, which needs no id where there is a debug link. `architecture` may be NULL: then a fat file
/// gives this machine's slice, or else its first. The symbolizer belongs to the finder. Gives NULL
/// on failure; the error names the path.
struct symbolizer *symbol_finder_open(struct symbol_finder *finder, const char *path,
                                      const char *architecture, struct error *err);
/// Adds a `wrong_build` warning, with the id wanted and those found, if the search's `others`
/// would have said more than what it has.
void symbol_finder_warn_of_others(struct symbol_finder *finder, const struct wanted_image *wanted);
/// Adds such a warning if the finder's paths hold no file that any search has matched.
/// `wanted` is the image that needs symbols most, or NULL.
void symbol_finder_warn_if_unused(struct symbol_finder *finder, const struct wanted_image *wanted);
