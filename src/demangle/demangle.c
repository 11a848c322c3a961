#include "demangle/demangle.h"

#include "demangle/rust_legacy.h"

bool demangle(struct str name, struct buffer *out)
{
    return rust_legacy_clean(name, out);
}
