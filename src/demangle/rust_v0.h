// Rust's second mangling scheme, from "v0 Symbol Format" in the rustc book.
#pragma once

#include "base/buffer.h"

/// Reads what follows "_R" and removes it from `name`. On failure `out` may have grown.
bool rust_v0_demangle(struct str *name, struct buffer *out);
