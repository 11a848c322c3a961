// The commands that are offered as tools, and their schemas.
#pragma once

#include "command/command.h"

struct tool {
    const char *name;    // Of its command.
    const char *hint;    // What a model needs to know beyond the command's purpose.
    size_t budget_bytes; // Unless the call gives another.
    bool runs_program;   // Its operands are the argv of a program, not files.
};

/// NULL if no such tool is offered.
const struct tool *tool_find(struct str name, bool allows_effects);
const struct command *tool_command(const struct tool *tool);
/// The argument that holds the operands.
const char *tool_operands_name(const struct tool *tool);
/// Appends the argument's name for an option: by_thread for --by-thread.
void tool_append_argument_name(struct buffer *out, const struct option *option);

struct option_set {
    ARRAY_FIELDS(const struct option *);
};

/// Adds the options of the tool's command, and --budget if it lacks that.
void tool_list_options(const struct tool *tool, struct option_set *options);

/// Appends the JSON array of tools/list.
void tools_write_list(bool allows_effects, struct buffer *out);
