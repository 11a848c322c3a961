// The little that the unwinder reads from machine code. Addresses are link-time.
#pragma once

#include "symbol/object.h"

/// True if the instruction before `address` can be a call.
bool code_follows_call(const struct object *object, uint64_t address);
/// How much stack the function around `address` takes for its variables when it starts; 0 if
/// unknown.
uint64_t code_variables_size(const struct object *object, uint64_t address);
