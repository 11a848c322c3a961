// The steps that fill the description of one slice.
#pragma once

#include "profile/binary.h"
#include "symbol/object.h"

/// All that the object alone tells. The slice starts zeroed.
void describe_object(struct binary *binary, struct object *object, struct binary_slice *slice);
void describe_macho(struct binary *binary, const struct object *object, struct binary_slice *slice);
/// Sets `binding` and `imports`, after `libraries`.
void describe_macho_imports(struct binary *binary, const struct object *object,
                            struct binary_slice *slice);
void describe_elf(struct binary *binary, struct object *object, struct binary_slice *slice);
/// Fills the census.
void verify_object(struct binary *binary, struct object *object, struct binary_census *census);
/// "1.2.3", from the 16, 8 and 8 bits that Mach-O packs it in.
const char *describe_version(struct binary *binary, uint32_t version);
