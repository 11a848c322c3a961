// The text of --help, made from the command table.
#pragma once

#include "command/command.h"

void help_write_overview(struct buffer *out);
void help_write_command(const struct command *command, struct buffer *out);
