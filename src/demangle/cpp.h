// C++ names, by the system's demangler.
#pragma once

#include "base/buffer.h"

/// Reads what follows "_Z" and removes it from `name`. On failure `out` may have grown.
bool cpp_demangle(struct str *name, struct buffer *out);
