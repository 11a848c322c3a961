// The tables of signposts: os-signpost has a row for each begin, end and event, and the others a
// row for each interval.
#pragma once

#include "format/instruments/table.h"

/// Call it for each copy of the table, with no role bound.
void signposts_bind_columns(struct table_reader *reader, const struct column *columns,
                            size_t count);
/// Completes `signpost`, which has the row's time and thread, and adds it. Either time may be
/// UNKNOWN.
void signposts_add_row(struct table_reader *reader, const struct cell *cells,
                       struct signpost signpost, int64_t duration_ns);
