// Signposts in tables: the parts that `signposts`, `summary` and `timeline` share.
#pragma once

#include "query/signpost_cpu.h"
#include "query/signpost_stats.h"
#include "report/report.h"

/// Selected signposts with their figures. A zeroed value can be released.
struct signpost_figures {
    struct signpost_selection selection;
    struct signpost_table table;
    struct signpost_cpu cpu;
    struct cpu_use *cpu_uses; // By row.
};

/// Computes the rest from `selection`.
void signpost_figures_compute(struct signpost_figures *figures, const char *group_by);
void signpost_figures_deinit(struct signpost_figures *figures);

struct signpost_layout {
    const char *key;
    const char *title;
    size_t most_rows;
    int64_t least_ns;        // A row with a smaller total is left out.
    const char *group_title; // Not NULL if the rows are grouped.
    bool is_brief;           // People see fewer columns.
};

/// Adds the table of the rows that have intervals, and says what it leaves out.
void signpost_rows_add(struct report *report, const struct signpost_figures *figures,
                       struct signpost_layout layout);
/// "93%", or null.
struct value signpost_cpu_value(struct document *document, const struct signpost_cpu *cpu,
                                struct cpu_use use);
/// A time in the run, shown to the millisecond.
struct value signpost_start_value(struct document *document, const struct signpost *signpost);
/// The begin's message and the end's: whole for programs, and cut for people.
struct value signpost_message_value(struct report *report, const struct profile *profile,
                                    const struct signpost *signpost);

/// Suggests `signposts` with those of the carried options that it takes. `extra` may be NULL.
void signposts_suggest(struct report *report, const struct argument *extra);

/// For `summary`: the names that take longest beside the selected samples.
void top_signposts_init(struct signpost_figures *figures, const struct selection *samples);
void top_signposts_add(struct report *report, const struct signpost_figures *figures);
