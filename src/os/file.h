// Files: reading, and writing so that a failure never damages what was there.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

enum file_kind { FILE_MISSING, FILE_REGULAR, FILE_FOLDER, FILE_OTHER };

struct file {
    int descriptor;
    bool owned;    // Standard input is not ours to close.
    uint64_t size; // 0 for a pipe.
};

enum file_kind file_kind_of(const char *path);
/// True when both paths exist and are one file.
bool file_is_same(const char *a, const char *b);
/// A hash that all paths of one file share. That of the path itself if there is no such file.
uint64_t file_identity(const char *path);

/// "-" opens standard input. Errors do not repeat the path.
MUST_USE bool file_open(struct file *file, const char *path, struct error *err);
/// Reads up to `capacity` bytes. `*got` is 0 only at the end.
MUST_USE bool file_read(struct file *file, void *bytes, size_t capacity, size_t *got,
                        struct error *err);
void file_deinit(struct file *file);
/// Appends a regular file of at most `limit` bytes to `out`.
MUST_USE bool file_read_all(const char *path, size_t limit, struct buffer *out, struct error *err);

/// Output that replaces `path` only when it is committed. A device or pipe is written in place.
struct file_writer {
    int descriptor;
    bool owned;
    int failure; // The errno of the first write that failed.
    struct buffer path;
    struct buffer temporary_path;
};

/// NULL or "-" is standard output.
MUST_USE bool file_writer_init(struct file_writer *writer, const char *path, struct error *err);
/// Fits `struct sink`. A failure is reported by file_writer_commit.
void file_writer_write(void *writer, struct str bytes);
MUST_USE bool file_writer_commit(struct file_writer *writer, struct error *err);
/// Removes the temporary file of a writer that was not committed.
void file_writer_deinit(struct file_writer *writer);
