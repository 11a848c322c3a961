// How a run was recorded. form.template also holds environment variables, arguments, host names
// and device ids, so only the fields named here are ever taken from it.
#pragma once

#include "format/bundle/run.h"

/// Fills in what form.template says.
void conditions_read_form(struct bundle_run *run);
/// Fills in what was asked of a table of samples: its period, and whether waiting threads count.
MUST_USE bool conditions_read_request(struct bundle_run *run, const struct store *store,
                                      struct error *err);
