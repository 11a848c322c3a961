// A call tree that is written as indented rows, each with the total weight below it.
#pragma once

#include "format/importer.h"

/// Row 0 is above the roots. A row comes after its parent.
struct outline_row {
    uint32_t parent;
    thread_id thread;
    frame_id frame; // 0 for a row that stands for a process or a thread.
    size_t indent;
    int64_t total;
    int64_t below; // The sum of the children's totals.
};

/// A zeroed outline is empty.
struct outline {
    ARRAY(struct outline_row) rows;
    struct frame_list frames;
};

/// The row that a new one at `indent` would lie under.
uint32_t outline_parent(const struct outline *outline, size_t indent);
/// Adds `row`, of which `parent` and `below` are not read. Without a thread it takes its parent's.
MUST_USE bool outline_add(struct outline *outline, struct outline_row row, struct error *err);

enum outline_path {
    PATH_WHOLE,
    PATH_INVERTED,  // The tree's roots are the innermost frames.
    PATH_LOST_LEAF, // The weight lies in callees that the file does not have.
};

/// Adds an entry to `table` whose stack is the path to `row`.
MUST_USE bool outline_add_sample(struct outline *outline, uint32_t row, enum outline_path path,
                                 int64_t weight, int64_t count, struct profile *profile,
                                 struct table *table, struct error *err);
void outline_deinit(struct outline *outline);
