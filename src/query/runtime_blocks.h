// Telling the blocks that the C and C++ runtimes keep for themselves from the program's.
#pragma once

#include "profile/profile.h"

/// True if the runtime allocates by this stack, leaf first, for its own use until the process ends.
bool runtime_keeps_block(const struct profile *profile, const struct frame_list *frames);
