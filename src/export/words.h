// What several formats write alike.
#pragma once

#include "base/buffer.h"
#include "query/selection.h"

/// The name of the heaviest process or, if it has none, of the first file.
struct str export_title(const struct selection *selection);
/// Appends `number` in decimal. Exports write millions, and printf would take most of their time.
void export_append_number(struct buffer *out, uint64_t number);
