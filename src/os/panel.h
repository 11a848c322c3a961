// A few rows at the foot of the terminal. Whatever else is written scrolls above them.
#pragma once

#include "base/buffer.h"

/// A zeroed panel is not shown.
struct panel {
    unsigned height;
    unsigned screen_rows;
};

/// True if standard error is a terminal with room for `height` rows.
bool panel_fits(unsigned height);
/// Shows the lines of `text` on standard error, unless we are in the background.
void panel_draw(struct panel *panel, struct str text, unsigned height);
/// Gives the rows back. The panel can be drawn again.
void panel_deinit(struct panel *panel);
