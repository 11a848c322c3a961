// Lists the binaries and debug files under a path, with the id of each.
#pragma once

#include "base/buffer.h"
#include "symbol/finder.h"

/// A zeroed catalog is empty.
struct catalog {
    struct symbol_file_list files;
    struct arena arena;
};

/// Adds the slices of a file, or of every binary in a folder or zip. Fails only if `path` itself
/// is of no use; the error names it. A damaged binary inside becomes a warning, unless `warnings`
/// is NULL.
MUST_USE bool catalog_add(struct catalog *catalog, const char *path, struct warning_list *warnings,
                          struct error *err);
/// Of the files from `first` on, which came from `path`, chooses the one that the path means.
/// Without `architecture`, that is this machine's slice, or else the first.
MUST_USE bool catalog_choose(const struct catalog *catalog, size_t first, const char *path,
                             const char *architecture, struct symbol_file *chosen,
                             struct error *err);
void catalog_deinit(struct catalog *catalog);

/// Opens a file of a catalog. A member of a zip is inflated into `bytes`, which the object borrows.
MUST_USE bool symbol_file_open(const struct symbol_file *file, struct object *object,
                               struct buffer *bytes, struct error *err);
/// The file's name without its folders.
struct str symbol_file_name(const struct symbol_file *file);
