// The tables of Allocations, Leaks and VM Tracker, which have no schema: each row carries
// attributes, and may hold a backtrace.
#pragma once

#include "format/importer.h"
#include "format/xctrace/detail_stacks.h"

/// Reads the rows of one node. Set the first three fields; the rest starts zeroed.
struct detail_reader {
    struct xml_reader *xml;
    struct profile *profile;
    const struct import_options *options;

    bool is_open;
    size_t heap;
    int64_t row_count;
    int64_t magnitude;        // Of all figures so far, whatever their signs.
    bool has_freed;           // Of a list.
    struct key_table origins; // Pairs of stack and category...
    struct key_table entries; // ...and pairs of those and a thread, by entry. Or types, by region.
    struct detail_stacks stacks;
    struct warning_list unwanted;
};

/// The kind of table that the row which has just started belongs to, or HEAP_SOURCES.
enum heap_source detail_source_of(struct xml_reader *xml);
void detail_reader_open(struct detail_reader *reader, uint32_t run, enum heap_source source);
/// Reads the row that has just started, to its end. A row that is cut off is dropped.
MUST_USE bool detail_reader_read_row(struct detail_reader *reader, struct error *err);
/// Completes the heap, if one is open, and makes ready for another node.
void detail_reader_close(struct detail_reader *reader);
