// What the terminal, if there is one, can show.
#pragma once

#include <stdbool.h>
#include <stdint.h>

/// True for a terminal that can move its cursor.
bool terminal_is_interactive(int descriptor);
/// True for such a terminal unless NO_COLOR is set.
bool terminal_has_colour(int descriptor);
unsigned terminal_columns(int descriptor);
