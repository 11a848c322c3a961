// Starting other programs. They get an argv; no shell is involved.
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"

enum child_stream { CHILD_INHERIT, CHILD_DISCARD, CHILD_PIPE };

struct child_options {
    const char *const *argv; // Ends with NULL. The first is looked up in PATH.
    enum child_stream input; // Not CHILD_PIPE.
    enum child_stream output;
    enum child_stream errors;
};

enum { CHILD_ERRORS_KEPT = 4096 };

/// A zeroed value can be released.
struct child {
    pid_t pid;            // 0 once it has ended.
    int pipes[2];         // Its output and its errors, or 0.
    struct buffer errors; // About the last CHILD_ERRORS_KEPT bytes that came through that pipe.
    int status;           // As a shell gives it: 128 plus the signal, if one ended the child.
    struct rusage usage;
};

/// Appends the path of the program that PATH gives for `name`, if there is one.
bool program_find(const char *name, struct buffer *path);

MUST_USE bool child_start(struct child *child, struct child_options options, struct error *err);
/// Reads up to `capacity` bytes of output, and drains the errors meanwhile. Returns 0 at the end.
size_t child_read(struct child *child, char *bytes, size_t capacity);
/// Waits for the end, dropping any further output, and returns the status.
int child_wait(struct child *child);
/// Kills the child if it still runs.
void child_deinit(struct child *child);

/// Runs a program and appends up to `limit` bytes of its output. True if it ended with status 0.
bool program_capture(const char *const *argv, size_t limit, struct buffer *out);
