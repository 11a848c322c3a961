// A folder or a zip, whose files are read by name. Nothing is extracted to disk.
#pragma once

#include "base/array.h"
#include "codec/source.h"

enum { ARCHIVE_MAX_MEMBERS = 1000000, ARCHIVE_MAX_DEPTH = 32 };

struct archive_member {
    const char *name; // From the top of the archive, with slashes.
    uint64_t entry;   // Its index in the zip.
};

/// A zeroed archive can be released.
struct archive {
    /// Files only, in byte order, without what Finder adds (`__MACOSX/`, `._NAME`).
    ARRAY(struct archive_member) members;
    const char *folder; // NULL for a zip.
    struct zip *zip;
    struct buffer bytes; // A zip that came through a pipe.
    struct arena arena;
};

/// Members `first` up to, and without, `end`.
struct member_range {
    size_t first;
    size_t end;
};

/// True if a file that starts with `head` is a zip.
bool archive_is_zip(struct str head);
/// Errors do not repeat the path.
MUST_USE bool archive_open(struct archive *archive, const char *path, struct error *err);
/// The same for a source, which may be a pipe or gzipped.
MUST_USE bool archive_open_source(struct archive *archive, struct source *source,
                                  struct error *err);
void archive_deinit(struct archive *archive);

/// Gives NULL if there is no such member.
const struct archive_member *archive_find(const struct archive *archive, const char *name);
struct member_range archive_starting_with(const struct archive *archive, const char *prefix);
/// Gives NULL on failure. Destroy the stream before the archive. Errors do not name the member.
struct stream *archive_stream(const struct archive *archive, const struct archive_member *member,
                              struct error *err);
/// Replaces `out` with the member. More than `limit` bytes are an error. Errors name the member.
MUST_USE bool archive_read(const struct archive *archive, const struct archive_member *member,
                           size_t limit, struct buffer *out, struct error *err);
