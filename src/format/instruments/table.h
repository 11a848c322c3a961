// What the tables of Instruments mean. A reader decodes rows into cells; this turns the cells
// into samples and intervals, by the table's name and the mnemonics of its columns.
#pragma once

#include "profile/builder.h"

enum cell_kind {
    CELL_EMPTY,
    CELL_UNRESOLVED, // The file refers to a value that it does not hold.
    CELL_NUMBER,
    CELL_NANOSECONDS, // This and the next two are weights that name their unit.
    CELL_CYCLES,
    CELL_EVENTS,
    CELL_TEXT, // From here on, `value` is an id in the profile.
    CELL_THREAD,
    CELL_PROCESS,
    CELL_STACK,
    CELL_FIRST_PRIVATE, // A reader may use further kinds for the parts of cells.
};

struct cell {
    uint32_t kind;
    uint64_t value;
};

struct column {
    struct str mnemonic;
    struct str type; // The engineering type.
};

enum { MAX_COLUMNS = 1024 };

enum column_role {
    ROLE_TIME,
    ROLE_DURATION,
    ROLE_THREAD,
    ROLE_PROCESS,
    ROLE_CORE,
    ROLE_STATE,
    ROLE_WEIGHT,
    ROLE_STACK,
    ROLE_KERNEL_STACK,
    ROLE_LABEL,
    ROLE_EVENT_TYPE, // From here on, only for signposts.
    ROLE_SCOPE,
    ROLE_IDENTIFIER,
    ROLE_SUBSYSTEM,
    ROLE_CATEGORY,
    ROLE_MESSAGE,
    ROLE_END_MESSAGE,
    ROLE_END_THREAD,
    ROLE_COUNT,
};

/// Reads one table of one run.
struct table_reader {
    struct profile *profile;
    uint32_t table;
    const struct table_meaning *meaning;
    int column_of[ROLE_COUNT]; // -1 where the table has no such column.

    bool unit_is_known;
    int64_t last_time_ns;
    int64_t unreadable_stacks;
    struct index_list lost_weights; // Samples whose weight was unresolved.
    struct key_table joined_stacks; // Pairs of kernel and user stack...
    ARRAY(stack_id) joined;         // ...and the whole stack of each.
    uint64_t frames_copied;         // Work that a reader should bound by its input's size.

    size_t earlier_samples; // Those from earlier parts, of which `earlier` has the first `hashed`.
    size_t hashed;
    int64_t last_earlier_ns;
    struct key_table earlier;
    int64_t repeated_rows;
    uint32_t signpost_source;
};

/// True if a table of this name yields samples or intervals whatever its columns.
bool table_is_known(struct str name);

MUST_USE bool table_reader_init(struct table_reader *reader, struct profile *profile, uint32_t run,
                                struct str name, const struct column *columns, size_t column_count,
                                struct error *err);
/// False if the rows would only be counted.
bool table_reader_wants_rows(const struct table_reader *reader);
/// `cells` has one for each column. Only those named in `column_of` are read.
MUST_USE bool table_reader_add_row(struct table_reader *reader, const struct cell *cells,
                                   struct error *err);
/// Says that more rows follow from another copy of the table. Those that repeat earlier samples
/// count once.
void table_reader_start_part(struct table_reader *reader, const struct column *columns,
                             size_t column_count);
MUST_USE bool table_reader_finish(struct table_reader *reader, struct error *err);
void table_reader_deinit(struct table_reader *reader);
