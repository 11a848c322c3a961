// How every report on stacks begins: what was selected, how much of it, and how far to trust it.
#pragma once

#include "query/totals.h"
#include "report/report.h"

/// A row that rests on fewer samples is marked.
enum { FEW_SAMPLES = 30 };

/// Adds the header's lines and facts, and the selection's warnings.
void header_add(struct report *report, const struct selection *selection);
/// What the weight is, as a heading: "CPU", "Wait", "Weight".
const char *header_weight_name(const struct selection *selection);
/// Null where the input does not count samples.
struct value header_samples(struct report *report, const struct selection *selection,
                            int64_t samples);
/// "(only 12 samples)" for a row that rests on few; else null.
struct value header_thin_mark(struct report *report, const struct selection *selection,
                              int64_t samples);
/// What selection_append_thread gives, with a mark on a main thread of another name.
const char *header_thread_title(struct report *report, const struct selection *selection,
                                uint32_t thread);
