// From argv to a request.
#pragma once

#include "command/command.h"

/// Reads the words after the command's name into `request`, whose command is set. Options and
/// operands may be mixed, and "--" ends the options. Stops at --help.
MUST_USE bool arguments_read(struct request *request, struct text_list words, bool *wants_help,
                             struct error *err);
bool arguments_is_help(const char *word);
