// Loading the two sides of a comparison.
#pragma once

#include "command/load.h"
#include "compare/quantities.h"
#include "compare/side.h"

extern const struct option margin_option;

/// A zeroed value can be released.
struct loaded_sides {
    unsigned more_wants; // Set this first, for tables that need another program to read.
    struct input inputs[SIDE_COUNT];
    struct side sides[SIDE_COUNT];
};

/// A side without files stays zeroed.
MUST_USE bool sides_load(struct loaded_sides *loaded, struct request *request,
                         const struct text_list files[SIDE_COUNT], struct host *host,
                         struct error *err);
void sides_deinit(struct loaded_sides *loaded);
/// The value of --margin, as a ratio.
double sides_margin(const struct request *request, int64_t default_percent);
