// Choosing the tables of a run that a command needs, and reading them into the profile.
#pragma once

#include "format/bundle/run.h"
#include "format/bundle/symbol_library.h"
#include "format/importer.h"

/// Gives the name of the table that holds the run's samples, or an empty one if none has rows.
MUST_USE bool tables_choose_samples(struct bundle_run *run, const struct import_options *options,
                                    struct str *name, struct error *err);
/// Reads the table `samples` and those of the kinds in `wants`, and lists all others.
MUST_USE bool tables_read(struct bundle_run *run, struct symbol_library *library,
                          struct str samples, unsigned wants, struct error *err);
