// What makes a recording a poor measure of the program: a simulator, heat, waiting counted as work.
#pragma once

#include "query/selection.h"

/// Adds a warning to the selection for each that applies to its samples.
void caveats_add(struct selection *selection);
