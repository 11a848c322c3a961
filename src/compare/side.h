// One side of a comparison: a profile, seen as runs that were measured apart.
#pragma once

#include "query/view.h"

struct side {
    const struct profile *profile;
    struct query query;
    struct index_list recordings; // One for each run.
    struct warning_list warnings; // Gathered from the views of its runs.
};

/// Each file with data is a run, and so is each run of our own recordings. Fails for a file that
/// is cut off or has no data: a comparison must not rest on a part of a run.
MUST_USE bool side_init(struct side *side, const struct profile *profile, struct query query,
                        struct error *err);
void side_deinit(struct side *side);
MUST_USE bool side_refuse_truncated(const struct warning_list *warnings, struct error *err);

static inline const struct run *side_run(const struct side *side, size_t run)
{
    return &side->profile->runs.items[side->recordings.items[run]];
}

/// The side's query, narrowed to one run.
struct query side_query(const struct side *side, size_t run);
/// True if the run has stacks with a weight, and not only intervals.
bool side_has_samples(const struct side *side, size_t run);

/// Keeps those of one run's warnings whose codes are new.
void side_take_warnings(struct side *side, const struct warning_list *warnings);
/// Warns, if `count` is not 0, that intervals of this name are missing from its figures.
void side_warn_of_broken_intervals(struct side *side, const char *name, int64_t count);

/// A view with the query that it borrows. A zeroed value can be released.
struct run_view {
    struct query query;
    struct view view;
};

MUST_USE bool run_view_init(struct run_view *run_view, struct side *side, size_t run,
                            enum metric metric, struct error *err);
void run_view_deinit(struct run_view *run_view);

/// Adds a warning for each condition in which the sides' runs differ, and the sides' own warnings.
void sides_add_warnings(const struct side *before, const struct side *after,
                        struct warning_list *warnings);
