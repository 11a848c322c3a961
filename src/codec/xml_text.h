// Decoding XML's character data.
#pragma once

#include "base/str.h"

/// Decodes entities and line ends in place, and returns the new length, which is never greater.
/// In an attribute, tabs and line ends become spaces. An unknown entity stays as it is written.
size_t xml_decode(char *chars, size_t length, bool is_attribute);
