// A sink that compresses what it is given into another.
#pragma once

#include "base/sink.h"

/// Borrows `out`.
struct sink *gzip_sink_create(struct sink *out);
/// Writes what is left and the end of the gzip stream, and frees the sink.
void gzip_sink_finish(struct sink *sink);
