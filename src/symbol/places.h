// Where debug files are usually kept. Each function appends paths, which need not exist.
#pragma once

#include "os/folder.h"
#include "symbol/build_id.h"

/// The dSYMs of a binary and of the bundles that hold it, and PATH.debug.
void places_beside(const char *binary, struct path_list *out);
/// Where the file may be that a binary's .gnu_debuglink or .gnu_debugaltlink names.
void places_of_link(const char *binary, struct str link, struct path_list *out);
/// In the system's debug folder: $TRACEGIST_DEBUG_FOLDER, or else /usr/lib/debug.
void places_of_build_id(const struct build_id *id, struct path_list *out);
/// What Spotlight knows by this UUID. It is nothing where there is no `mdfind`.
void places_in_spotlight(const struct build_id *id, struct path_list *out);
/// Files of this name in Xcode's DerivedData and archives, and the copy that Xcode made of a
/// device's library at `path`, which may be NULL.
void places_of_xcode(const char *name, const char *path, struct path_list *out);
