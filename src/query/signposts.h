// Which signposts count. Unlike a selection of samples, this needs none and may be empty.
#pragma once

#include "query/selection.h"

struct signpost_list {
    ARRAY_FIELDS(const struct signpost *);
};

static inline void signpost_list_add(struct signpost_list *list, const struct signpost *signpost)
{
    ARRAY_PUSH(list, signpost); // NOLINT(bugprone-sizeof-expression): it holds pointers
}

/// A zeroed value can be released.
struct signpost_selection {
    const struct profile *profile;
    /// A table of signposts was read for a chosen run. If not, an empty list does not mean "none".
    bool was_recorded;
    /// Of every kind, by recording and then by start. Each touches the window, and is whole.
    struct signpost_list list;
    struct index_list recordings; // Those of the chosen runs.
    int64_t other_intervals;      // What is left out because it is of other processes.
    int64_t other_events;
    struct warning_list warnings; // Of this step only; the profile has its own.
};

/// Chooses by the query's run, processes, threads and window. Of each file it takes the last run
/// that the query allows and that has signposts. Fails if a filter names nothing.
MUST_USE bool signposts_select(struct signpost_selection *out, const struct profile *profile,
                               const struct query *query, struct error *err);
/// The signposts of the runs, processes, threads and windows whose samples were selected.
void signposts_select_beside(struct signpost_selection *out, const struct selection *samples);
void signposts_deinit(struct signpost_selection *selection);

/// Narrows the list to the names that `pattern` means. Fails, in the words of `option`, if there
/// are none.
MUST_USE bool signposts_keep_named(struct signpost_selection *selection, const char *option,
                                   const char *pattern, struct error *err);

/// True for the recording's target and its children, and for all if it names no target.
bool signpost_is_of_target(const struct profile *profile, const struct signpost *signpost);

static inline int64_t signpost_length_ns(const struct signpost *signpost)
{
    return signpost->end_ns - signpost->start_ns;
}

static inline uint32_t signpost_recording(const struct profile *profile,
                                          const struct signpost *signpost)
{
    return profile->runs.items[signpost->run].recording;
}
