// UTF-8: checking, repairing, and making text from a file safe to show.
#pragma once

#include "base/buffer.h"

enum { UTF8_REPLACEMENT = 0xFFFD };

/// Removes the first character of `text`, which is not empty, and returns it. NUL and each byte
/// that is not UTF-8 give UTF8_REPLACEMENT.
uint32_t utf8_take(struct str *text);
/// Surrogates and values past U+10FFFF become UTF8_REPLACEMENT.
void utf8_append(struct buffer *out, uint32_t character);
/// The same into up to four bytes at `out`. Returns how many it wrote.
size_t utf8_encode(uint32_t character, char *out);
/// NUL does not count as valid.
bool utf8_is_valid(struct str text);
/// Appends `text` with NUL and each invalid byte replaced by U+FFFD.
void utf8_append_valid(struct buffer *out, struct str text);
/// True for what can drive a terminal or reorder a line: C0, C1, DEL and the bidirectional
/// overrides.
bool utf8_is_control(uint32_t character);
/// Appends `text` with each control character spelled out, as \x1b or \u202e.
void utf8_append_printable(struct buffer *out, struct str text);
size_t utf8_count(struct str text);
/// The largest offset up to `offset` that does not split a character.
size_t utf8_floor(struct str text, size_t offset);
