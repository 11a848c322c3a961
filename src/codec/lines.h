// Reading a stream line by line. Lines end with LF or CRLF, or all with CR.
#pragma once

#include "codec/stream.h"

/// A folded stack is one line, so this is far above what other text needs.
enum { LINE_MAX_BYTES = 64 * 1024 * 1024 };

/// Set `stream`, which is borrowed, and zero the rest.
struct line_reader {
    struct stream *stream;
    struct str line; // Without its end. Valid until the next step.
    uint64_t number; // Of `line`, from 1.
    bool is_unended; // `line` is the last one and has no line end, so it may be cut off.
    bool is_done;    // There was no further line.

    struct buffer buffer;
    size_t offset;
    char line_end;
    bool has_all;
};

/// Moves to the next line, or sets `is_done`.
MUST_USE bool line_reader_next(struct line_reader *reader, struct error *err);
void line_reader_deinit(struct line_reader *reader);

/// Removes and returns the first line of `text` that is not blank, or nothing if there is none.
struct str lines_take(struct str *text);
