// The Model Context Protocol: from a line of JSON-RPC to the line that answers it.
#pragma once

#include "mcp/call.h"

enum { PROTOCOL_MAX_LINE_BYTES = 1024 * 1024 };

/// Set the first three members, and zero the rest.
struct protocol {
    bool allows_effects;
    /// Runs a tool. `id` is the JSON text of the request's id.
    void (*call)(void *context, struct str id, const struct tool *tool, struct request *request,
                 struct answer *answer);
    void *context;

    const char *agreed_revision; // Of the `initialize` handshake, or NULL.
    const char *last_revision;   // Of the latest request, or NULL.
};

/// Appends the response with its line end, or nothing if none is due.
void protocol_answer(struct protocol *protocol, struct str line, struct buffer *out);

enum message_kind { MESSAGE_OTHER, MESSAGE_PING, MESSAGE_CALL, MESSAGE_CANCEL };

/// Tells what a line asks without acting on it. Appends the JSON text of the id that it has or, for
/// a cancellation, names.
enum message_kind protocol_peek(struct str line, struct buffer *id);
