// Symbol names as people read them.
#pragma once

#include "base/buffer.h"

/// Appends the readable form of `name` to `out`. Returns false, and appends nothing, if `name` is
/// readable already or cannot be read.
bool demangle(struct str name, struct buffer *out);
