// One input, opened and unwrapped: gzip is inflated, UTF-16 becomes UTF-8, a byte order mark goes.
#pragma once

#include "base/arena.h"
#include "codec/stream.h"

enum { SOURCE_HEAD_SIZE = 256 * 1024 };

struct source {
    const char *name;      // For messages: the path, or "standard input".
    const char *path;      // Set if the content is that of a folder or regular file, as it lies.
    bool is_folder;        // Then there is no content.
    struct str head;       // The first SOURCE_HEAD_SIZE bytes, to recognise the format by.
    struct stream *stream; // All of the content, the head included.
    struct arena arena;
};

/// `path` is borrowed. Errors do not repeat it.
MUST_USE bool source_init(struct source *source, const char *path, struct progress progress,
                          struct error *err);
/// Takes over `stream`, also when it fails.
MUST_USE bool source_init_stream(struct source *source, const char *name, struct stream *stream,
                                 struct error *err);
void source_deinit(struct source *source);
