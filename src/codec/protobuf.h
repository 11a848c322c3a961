// The wire format of protocol buffers: numbered fields, each a number or a run of bytes.
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"

struct proto_field {
    uint64_t number;
    bool has_bytes;
    uint64_t value;   // 0 if it has bytes.
    struct str bytes; // A string, a message or packed numbers. Else empty.
};

/// Reads the next field. Returns false at the end, and also marks `in` if the field is damaged.
bool proto_next(struct cursor *in, struct proto_field *field);
/// Reads the numbers of a message into `values`, by field number. Fields that are absent give 0,
/// and those from `count` on are skipped. Returns false if the message is damaged.
MUST_USE bool proto_read_numbers(struct str message, uint64_t *values, size_t count);

void proto_append_varint(struct buffer *out, uint64_t value);
/// Leaves out a 0, which is what readers take for a field that is absent.
void proto_append_number(struct buffer *out, unsigned number, uint64_t value);
void proto_append_bytes(struct buffer *out, unsigned number, struct str bytes);
/// Appends `content` as a field, and empties it.
void proto_move_bytes(struct buffer *out, unsigned number, struct buffer *content);
