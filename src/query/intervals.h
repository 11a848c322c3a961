// The hangs, hitches and thermal states that belong to a selection.
#pragma once

#include "query/selection.h"

struct interval_list {
    ARRAY_FIELDS(struct interval);
};

/// Fills the empty `out` with those that touch the selection's windows, whole and earliest first.
void intervals_select(const struct selection *selection, enum interval_kind kind,
                      struct interval_list *out);
/// Puts the longest first.
void intervals_sort_by_length(struct interval_list *list);
/// True if the files hold a table of this kind for a selected run, even an empty one.
bool intervals_were_read(const struct selection *selection, enum interval_kind kind);
/// The CPU time of the interval's thread, or else of the main thread, within the interval. UNKNOWN
/// if the selection cannot tell.
int64_t interval_cpu_ns(const struct selection *selection, const struct interval *interval);
