// One running `xctrace export`: its output as a stream, and what it had to say.
#pragma once

#include "codec/stream.h"
#include "os/process.h"

/// Set `progress` and `what`; the rest starts zeroed.
struct export_run {
    struct progress progress;
    const char *what;
    struct child child;
    uint64_t bytes_read;
    struct buffer head; // Of the output, where messages can stand before the XML...
    struct buffer tail; // ...or after it.
};

MUST_USE bool export_run_start(struct export_run *run, const char *const *argv, struct error *err);
/// The stream borrows `run`.
struct stream *export_run_stream(struct export_run *run);
/// Appends the messages from both of the program's streams, on one line. No XML is among them: a
/// toc holds environment variables.
void export_run_message(const struct export_run *run, struct buffer *out);
void export_run_deinit(struct export_run *run);
