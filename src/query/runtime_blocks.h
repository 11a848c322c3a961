// Telling the blocks that the C and C++ runtimes keep for themselves from the program's.
#pragma once

#include "profile/profile.h"

/// True if the runtime allocates by this stack, leaf first, for its own use until the process ends.
bool runtime_keeps_block(const struct profile *profile, const struct frame_list *frames);
/// True for operator new, and for malloc and its like where the input names no module.
bool runtime_is_allocator(const struct profile *profile, const struct function *function);
