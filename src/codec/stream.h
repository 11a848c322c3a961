// Bytes that arrive in order. Decoders are streams that read another stream.
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/progress.h"

/// The first member of each kind of stream.
struct stream {
    /// Reads up to `capacity` bytes, which is not 0. `*got` is 0 only at the end.
    bool (*read)(struct stream *stream, char *bytes, size_t capacity, size_t *got,
                 struct error *err);
    /// Releases what the stream holds besides itself and `inner`. May be NULL.
    void (*release)(struct stream *stream);
    struct stream *inner; // Owned.
    bool cut_off;         // The data ended where its format does not allow an end.
};

/// Returns NULL on failure. "-" is standard input.
struct stream *stream_create_file(const char *path, struct progress progress, struct error *err);
/// Gives `bytes`, which are borrowed, and then all of `rest`, which may be NULL.
struct stream *stream_create_memory(struct str bytes, struct stream *rest);
/// Inflates gzip, also of several members, or one zlib stream.
struct stream *stream_create_inflate(struct stream *inner);
/// Turns UTF-16 into UTF-8.
struct stream *stream_create_utf16(struct stream *inner, bool big_endian);
/// Turns Windows-1252, and so ISO-8859-1, into UTF-8.
struct stream *stream_create_latin1(struct stream *inner);
/// Destroys the stream and those it reads. NULL is allowed.
void stream_destroy(struct stream *stream);

/// Appends to `out` until it holds `wanted` bytes or the stream ends.
MUST_USE bool stream_fill(struct stream *stream, struct buffer *out, size_t wanted,
                          struct error *err);
/// Appends the rest of the stream to `out`. More than `limit` bytes are an error.
MUST_USE bool stream_read_all(struct stream *stream, struct buffer *out, size_t limit,
                              struct error *err);
/// True if the stream, or one that it reads, was cut off.
bool stream_was_cut_off(const struct stream *stream);
