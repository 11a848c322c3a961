// Long names, made short enough for a row.
#pragma once

#include "base/buffer.h"

/// What stands for the text that was left out.
#define ELLIPSIS "\xE2\x80\xA6"

/// Appends `name` in at most about `width` bytes. Text is only ever replaced by ELLIPSIS: first
/// the insides of brackets, deepest first, and then the middle.
void shorten(struct str name, size_t width, struct buffer *out);

/// Appends the first `width` bytes of `name`, as shorten does, but keeps the text around byte
/// `kept` too: the place where it differs from a name that would otherwise look the same.
void shorten_around(struct str name, size_t width, size_t kept, struct buffer *out);
