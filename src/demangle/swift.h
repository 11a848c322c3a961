// Swift names, from docs/ABI/Mangling.rst in the Swift project. They are printed in the simplified
// form of Instruments and atos: with labels, but without modules, parameter types or results.
#pragma once

#include "base/buffer.h"

/// Reads what follows "$s". On failure `out` may have grown.
bool swift_demangle_simplified(struct str name, struct buffer *out);
