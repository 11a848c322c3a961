// The text of --help, made from the command table.
#pragma once

#include "command/command.h"

/// Paragraphs that the man page shares.
extern const char help_files[];
extern const char help_exit_status[];

void help_write_overview(struct buffer *out);
void help_write_command(const struct command *command, struct buffer *out);
