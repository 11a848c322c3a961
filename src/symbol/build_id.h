// What tells one build of a binary from every other: Mach-O's UUID, or ELF's build id.
#pragma once

#include "base/attributes.h"
#include "base/str.h"

enum { BUILD_ID_MAX_SIZE = 64, UUID_SIZE = 16 };

struct build_id {
    uint8_t size; // 0 if there is none.
    uint8_t bytes[BUILD_ID_MAX_SIZE];
};

struct build_id_text {
    char chars[2 * BUILD_ID_MAX_SIZE + 1];
};

/// Gives no id if `bytes` are too many, or all zero.
struct build_id build_id_from_bytes(struct str bytes);
/// Reads hexadecimal digits in either case, with or without dashes and <angle brackets>.
MUST_USE bool build_id_parse(struct str text, struct build_id *id);
/// False if either is absent.
bool build_id_equal(const struct build_id *a, const struct build_id *b);
/// Sixteen bytes are written as Apple writes a UUID, and any other number as build_id_hex does.
struct build_id_text build_id_text(const struct build_id *id);
/// Lower case, without dashes.
struct build_id_text build_id_hex(const struct build_id *id);
