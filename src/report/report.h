// What all reports share: their options, fitting them to a budget, and the commands they suggest.
#pragma once

#include "base/error.h"
#include "base/sink.h"
#include "render/document.h"

enum output_format { OUTPUT_TEXT, OUTPUT_JSON, OUTPUT_MARKDOWN };

/// An option as the user wrote it: "--thread" and "main". A flag's value is NULL.
struct argument {
    const char *name;
    const char *value;
};

struct report_options {
    const char *command;
    enum output_format format;
    bool colour;
    size_t budget_bytes; // 0 is no cap.
    double threshold;    // A share of the whole weight, from 0 to 1. 0 also lifts row caps.
    size_t depth;        // 0 is no limit.

    // What a suggested command repeats, so that it reads the same samples.
    struct text_list files;
    const struct argument *carried;
    size_t carried_count;
};

/// How much a report may say. A budget lowers it until the output fits.
struct detail {
    size_t max_rows; // In one table.
    size_t name_width;
    bool is_terse; // Only the main table.
};

struct report {
    const struct report_options *options;
    struct detail detail;
    struct document document;
};

/// Calls `build` for an empty document, as often as the budget requires, and writes the last.
/// So `build` only lays out what was computed before; it announces every row that it leaves out.
MUST_USE bool report_write(const struct report_options *options,
                           void (*build)(struct report *report, void *context), void *context,
                           struct sink *out, struct error *err);

/// The least weight that reaches the threshold.
int64_t report_least_weight(const struct report_options *options, int64_t whole);
/// How many rows a table may have that is usually capped at `usual`.
size_t report_row_cap(const struct report *report, size_t usual);
/// "1 function", "3 functions". `plural` may be NULL for adding an s.
const char *report_counted(struct report *report, int64_t count, const char *noun,
                           const char *plural);
/// Suggests `command` on the same files, with the carried options and `extra`, which wins over
/// them.
void report_next(struct report *report, const char *command, const struct argument *extra,
                 size_t extra_count);
