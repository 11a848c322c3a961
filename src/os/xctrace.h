// Finding Apple's xctrace.
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "base/attributes.h"

struct argv {
    ARRAY_FIELDS(const char *);
};

/// Appends the words that start xctrace. Returns false if it is not at hand.
MUST_USE bool xctrace_find(struct argv *argv);
