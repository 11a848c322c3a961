// Puts names and lines into a crash, `sample`, spindump or MetricKit report.
#pragma once

#include "base/warning.h"
#include "codec/source.h"

enum { REPORT_MAX_BYTES = 256 * 1024 * 1024 };

/// An image in which frames still have no name.
struct missing_image {
    const char *name;
    const char *uuid; // Empty if the report gives none.
    const char *path; // Likewise.
    uint64_t frame_count;
    bool is_system;
    bool was_found; // A file of that build was found, but it does not name those addresses.
};

/// A zeroed value can be released.
struct symbolicated {
    const char *format;
    struct buffer text; // The report. What was not a frame is as it was, and may be any bytes.
    uint64_t frame_count;
    uint64_t changed_count;
    uint64_t unnamed_count;
    ARRAY(struct missing_image) missing; // The program's own first, then by frames.
    struct warning_list warnings;
    struct arena arena;
};

/// `symbol_paths` are those of `--symbols`. Errors name the file.
MUST_USE bool symbolicate_report(struct source *source, struct text_list symbol_paths,
                                 struct symbolicated *out, struct error *err);
void symbolicated_deinit(struct symbolicated *result);
