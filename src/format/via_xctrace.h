// Reading a .trace bundle by having Apple's xctrace export it.
#pragma once

#include "format/importer.h"

/// Adds the bundle at `path` to the profile's newest origin, with a note that says how. `reason`
/// tells why it was not read directly; it is NULL when the user asked for xctrace.
MUST_USE bool bundle_read_through_xctrace(const char *path, const char *reason,
                                          const struct import_options *options,
                                          struct profile *profile, struct error *err);
