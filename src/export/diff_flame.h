// The differential flame graph: both sides' call trees in one, coloured by what changed.
#pragma once

#include "base/sink.h"
#include "compare/comparison.h"

MUST_USE bool diff_flame_write(const struct comparison *comparison, struct sink *out,
                               struct error *err);
