// The files of a bundle, each of which is stored as it is or as one zlib stream.
#pragma once

#include "codec/archive.h"
#include "codec/keyed_archive.h"

/// All ones in a field of 32 bits: no value.
#define NIL UINT32_MAX
#define MEBIBYTE ((size_t)1 << 20)

struct bundle_files {
    struct archive archive;
    const char *root; // What precedes a name in the archive: "" or "App.trace/".
    /// The last error says that the bundle is whole, but laid out in a way that we do not know.
    bool is_unknown_layout;
    struct arena arena; // For names, and whatever else lasts as long as the bundle.
};

/// Finds the one bundle in a folder or zip.
MUST_USE bool bundle_files_init(struct bundle_files *files, struct source *source,
                                struct error *err);
void bundle_files_deinit(struct bundle_files *files);

/// The name, from the bundle's top, of a member of the archive that lies in the bundle.
const char *bundle_name_at(const struct bundle_files *files, size_t member);
struct member_range bundle_starting_with(struct bundle_files *files, const char *prefix);
bool bundle_has(struct bundle_files *files, const char *name);

/// Gives the file's content, inflated, or NULL. Errors do not name the file.
struct stream *bundle_stream(struct bundle_files *files, const char *name, struct error *err);
/// Reads on to the end, where the checksums are, without keeping anything. More than `limit` bytes
/// are an error, as is a stream that is cut off.
MUST_USE bool bundle_skip_rest(struct stream *stream, size_t limit, struct error *err);
/// Replaces `out` with the file's content. Errors name the file.
MUST_USE bool bundle_read(struct bundle_files *files, const char *name, size_t limit,
                          struct buffer *out, struct error *err);
MUST_USE bool bundle_read_plist(struct bundle_files *files, const char *name,
                                struct keyed_archive *out, struct error *err);

/// Sets an error that says what is unknown about the layout, and gives false.
#define bundle_unknown(files, err, ...) /* NOLINT(*-identifier-naming) */                          \
    ((files)->is_unknown_layout = true, error_set(err, ERROR_INPUT, __VA_ARGS__))
