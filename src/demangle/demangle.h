// Symbol names as people read them.
#pragma once

#include "base/buffer.h"

/// Appends the readable form of `name` to `out`. Returns false, and appends nothing, if `name` is
/// readable already or cannot be read. It knows C++, Rust and Swift, with or without Mach-O's
/// underscore, and is safe on any bytes; the limits are in scanner.h.
bool demangle(struct str name, struct buffer *out);
