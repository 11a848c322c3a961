// The text file in which `measure` keeps a baseline. docs/commands.md gives the format.
#pragma once

#include "base/buffer.h"
#include "compare/timings.h"

#define BASELINE_MAGIC "tracegist-baseline"

enum { BASELINE_VERSION = 1, BASELINE_MAX_BYTES = 16 * 1024 * 1024 };

void baseline_write(const struct timings *timings, struct buffer *out);
/// `text` has a line feed at each line's end. Errors give the line, but not the file.
MUST_USE bool baseline_parse(struct str text, struct timings *timings, struct error *err);
