// What the parts of the reader share about one run of a bundle.
#pragma once

#include "format/bundle/store.h"
#include "format/bundle/uniquer.h"
#include "profile/builder.h"

struct bundle_run {
    struct bundle_files *files;
    struct profile *profile;
    uint32_t number;
    uint32_t index;    // In the profile.
    struct keyed form; // The roots of form.template. Nil without that file, as is `data`.
    struct keyed data; // What it says about this run.
    struct uniquer uniquer;
    ARRAY(struct store) stores; // By name. A table can be spread over several.
};

/// Reads the schemas. `files`, `profile` and `number` are set.
MUST_USE bool bundle_run_find_stores(struct bundle_run *run, struct error *err);
void bundle_run_deinit(struct bundle_run *run);

/// The stores that hold a table.
struct member_range bundle_run_stores_of(const struct bundle_run *run, struct str name);

typedef bool (*side_visitor)(void *context, const struct store *store, const char *row,
                             struct error *err);

/// Visits the rows of a table that only explains others. If its layout is unknown, that is a
/// warning.
MUST_USE bool bundle_run_visit(struct bundle_run *run, const char *name, side_visitor visit,
                               void *context, struct error *err);
/// After a table could not be read: turns an unknown layout into a warning, and gives true.
MUST_USE bool bundle_run_do_without(struct bundle_run *run, struct str name, struct error *err);

/// Gives what a thread cell holds.
MUST_USE bool bundle_run_thread(struct bundle_run *run, uint64_t cell, uint64_t *tid,
                                uint64_t *process_cell, struct error *err);
/// Gives the pid in a process cell, or UNKNOWN.
MUST_USE bool bundle_run_pid(struct bundle_run *run, uint64_t cell, int64_t *pid,
                             struct error *err);

/// All ones if the store lacks the column or the cell is empty.
static inline uint64_t side_cell(const struct store *store, const char *row, const char *mnemonic)
{
    uint64_t value = 0;
    store_cell(store_find_column(store, mnemonic), row, &value);
    return value;
}
