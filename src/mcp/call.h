// Running a tool, and fitting its answer to a budget.
#pragma once

#include "mcp/tools.h"

/// A zeroed answer is empty.
struct answer {
    struct buffer text;
    struct buffer printed; // By a program that the tool ran.
    bool is_error;
    bool is_cancelled; // Nobody waits for it.
};

void tool_call(const struct tool *tool, struct request *request, struct profile_cache *cache,
               struct answer *answer);

/// Replaces the text with the message.
void answer_fail(struct answer *answer, const struct error *err);
void answer_deinit(struct answer *answer);
