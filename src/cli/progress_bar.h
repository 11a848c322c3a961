// A bar on standard error, for work that takes long enough to wonder about.
#pragma once

#include <stdbool.h>

#include "base/progress.h"

struct progress_bar {
    int64_t next_draw_ns;
    bool is_drawn;
};

/// Gives a progress that does nothing unless standard error is a terminal.
struct progress progress_bar_init(struct progress_bar *bar);
/// Call before anything else is written to the terminal.
void progress_bar_clear(struct progress_bar *bar);
