// The rows of a table: from their cells, by way of the backlog, into the table.
#pragma once

#include "format/xctrace/cells.h"

/// How a column's cells were last written. The next is nearly always written the same way.
struct column_habit {
    struct pattern reference;  // <tag ref="
    struct pattern definition; // <tag id="
    struct pattern end;        // </tag>
    enum tag tag;
};

enum { MOST_WAITING_ROWS = 32 };

struct row_reader {
    struct cell_reader cells;
    struct table_reader table;
    size_t column_count;
    struct column_habit habits[MAX_COLUMNS];
    size_t waiting_count;
    uint64_t waiting_offsets[MOST_WAITING_ROWS];
};

/// Reads the row that has just started and those that directly follow it, into `table`. A row that
/// is cut off is dropped.
MUST_USE bool row_reader_read(struct row_reader *reader, struct error *err);
/// Adds the rows that still wait. Call it before `table` or `column_count` changes.
MUST_USE bool row_reader_flush(struct row_reader *reader, struct error *err);
