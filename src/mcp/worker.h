// The process that runs the tools and keeps their profiles. Being apart from the server, it cannot
// reach the protocol's streams, it can be stopped, and its end is not the server's.
#pragma once

#include <sys/types.h>

#include "mcp/call.h"

/// A zeroed worker is not running.
struct worker {
    pid_t pid;   // Also of its process group.
    int channel; // Requests go in, and answers come out.
    int output;  // What it and the programs that it starts print, or -1 after its end.
    struct buffer received;
    struct buffer printed; // The end of `output`, since the last request.
    bool was_printed_cut;
};

/// Starts the worker if it is not running, and hands it the request.
MUST_USE bool worker_send(struct worker *worker, const struct tool *tool,
                          const struct request *request, struct error *err);
/// Takes what has come on `channel` and `output`, without waiting. True once `answer` is complete,
/// which is an error if the worker has ended.
bool worker_receive(struct worker *worker, struct answer *answer);
/// Ends the worker. If it `is_busy`, the programs that it started end too.
void worker_stop(struct worker *worker, bool is_busy);
