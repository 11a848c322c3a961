// Rust's first mangling scheme, which hides its punctuation inside C++ names.
#pragma once

#include "base/buffer.h"

/// Finishes a name that a C++ demangler left half done, such as "Vec$LT$T$GT$::push::h0123...":
/// decodes the escapes and drops the hash. Returns false, and appends nothing, for other names.
bool rust_legacy_clean(struct str name, struct buffer *out);

/// Reads what follows "_ZN" and removes it from `name`. Returns false, and changes nothing, unless
/// the path ends in a hash.
bool rust_legacy_demangle(struct str *name, struct buffer *out);
