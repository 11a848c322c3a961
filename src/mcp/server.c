// The mcp command: lines from standard input, answered in turn on standard output.
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "base/unit.h"
#include "mcp/protocol.h"
#include "mcp/worker.h"
#include "os/clock.h"
#include "os/file.h"

/// Only a call that takes longer than this is interrupted by pings and cancellations. Stopping a
/// quick one would cost the loaded profiles, and gain nothing.
#define PATIENCE_NS (500 * NS_PER_MS)

enum { CHUNK_BYTES = 64 * 1024, MOST_WAITING = 256, TICK_MS = 100 };

static const struct option allow_record_option = {
    "--allow-record", OPTION_FLAG, NULL,
    "Also offer record, and the options that run a program or write a file.", .has_effects = true};

struct waiting_line {
    struct buffer text; // Empty once it needs no answer.
    bool was_peeked;
};

struct server {
    struct protocol protocol;
    struct worker worker;
    struct file_writer out;
    struct buffer partial; // The line that is being read.
    ARRAY(struct waiting_line) waiting;
    size_t next; // In `waiting`.
    bool has_all;
};

static volatile sig_atomic_t ending_signal;

static void note_signal(int number)
{
    ending_signal = number;
}

static void server_deinit(struct server *server)
{
    worker_stop(&server->worker, false);
    buffer_deinit(&server->partial);
    for (size_t i = server->next; i < server->waiting.count; i++) {
        buffer_deinit(&server->waiting.items[i].text);
    }
    array_deinit(&server->waiting);
}

static bool must_end(const struct server *server)
{
    return ending_signal != 0 || server->out.failure != 0;
}

static void end_line(struct server *server)
{
    ARRAY_PUSH(&server->waiting, (struct waiting_line){server->partial});
    server->partial = (struct buffer){0};
}

static void read_lines(struct server *server)
{
    char chunk[CHUNK_BYTES];
    ssize_t count = read(STDIN_FILENO, chunk, sizeof chunk);
    if (count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN)) {
        server->has_all = true;
        end_line(server);
    }
    for (struct str rest = {chunk, count > 0 ? (size_t)count : 0}; rest.length > 0;) {
        size_t before = rest.length;
        struct str piece = str_take_until(&rest, '\n');
        // One byte past the limit is enough for the line to be refused.
        buffer_append(&server->partial,
                      str_head(piece, PROTOCOL_MAX_LINE_BYTES + 1 - server->partial.length));
        if (piece.length < before) {
            end_line(server);
        }
    }
}

static void answer_line(struct server *server, struct str line)
{
    CLEANUP(buffer_deinit) struct buffer response = {0};
    protocol_answer(&server->protocol, line, &response);
    file_writer_write(&server->out, buffer_str(&response));
}

static void drop_waiting_call(struct server *server, struct str id, size_t end)
{
    for (size_t i = server->next; i < end; i++) {
        struct buffer *text = &server->waiting.items[i].text;
        CLEANUP(buffer_deinit) struct buffer other = {0};
        if (protocol_peek(buffer_str(text), &other) == MESSAGE_CALL &&
            str_equal(buffer_str(&other), id)) {
            text->length = 0;
        }
    }
}

/// Acts on the pings and cancellations that wait behind a call. True if that call is cancelled.
static bool look_ahead(struct server *server, struct str call_id)
{
    bool is_cancelled = false;
    for (size_t i = server->next; i < server->waiting.count; i++) {
        struct waiting_line *line = &server->waiting.items[i];
        if (line->was_peeked) {
            continue;
        }
        line->was_peeked = true;
        CLEANUP(buffer_deinit) struct buffer id = {0};
        enum message_kind kind = protocol_peek(buffer_str(&line->text), &id);
        if (kind == MESSAGE_PING) {
            answer_line(server, buffer_str(&line->text));
            line->text.length = 0;
        } else if (kind == MESSAGE_CANCEL) {
            is_cancelled |= str_equal(buffer_str(&id), call_id);
            drop_waiting_call(server, buffer_str(&id), i);
        }
    }
    return is_cancelled;
}

static void call(void *context, struct str id, const struct tool *tool, struct request *request,
                 struct answer *answer)
{
    struct server *server = context;
    struct worker *worker = &server->worker;
    struct error err = {0};
    if (!worker_send(worker, tool, request, &err)) {
        answer_fail(answer, &err);
        return;
    }
    int64_t slow_ns = clock_now_ns() + PATIENCE_NS;
    while (!worker_receive(worker, answer)) {
        if (must_end(server) || (clock_now_ns() > slow_ns && look_ahead(server, id))) {
            worker_stop(worker, true);
            answer->is_cancelled = true;
            return;
        }
        bool has_room = !server->has_all && server->waiting.count - server->next < MOST_WAITING;
        struct pollfd streams[] = {{has_room ? STDIN_FILENO : -1, POLLIN, 0},
                                   {worker->channel, POLLIN, 0},
                                   {worker->output, POLLIN, 0}};
        if (poll(streams, COUNT_OF(streams), TICK_MS) > 0 && streams[0].revents != 0) {
            read_lines(server);
        }
    }
}

static void serve(struct server *server)
{
    while (!must_end(server)) {
        if (server->next < server->waiting.count) {
            CLEANUP(buffer_deinit) struct buffer line = server->waiting.items[server->next++].text;
            answer_line(server, buffer_str(&line));
        } else if (server->has_all) {
            return;
        } else {
            server->waiting.count = server->next = 0;
            if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, -1) > 0) {
                read_lines(server);
            }
        }
    }
}

static bool run(struct request *request, struct host *host, struct error *err)
{
    if (request->operands.count > 0) {
        return error_set(err, ERROR_USAGE,
                         "mcp takes no files; the client names them in its calls");
    }
    if (isatty(STDIN_FILENO)) {
        host->warn(host->context,
                   &(struct warning){SEVERITY_NOTE, "terminal",
                                     "this waits for JSON-RPC from an MCP client; Ctrl-D ends it"});
    }
    signal(SIGPIPE, SIG_IGN);
    const int signals[] = {SIGTERM, SIGINT, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        sigaction(signals[i], &(struct sigaction){.sa_handler = note_signal}, NULL);
    }
    CLEANUP(server_deinit) struct server server = {.out = {.descriptor = STDOUT_FILENO}};
    server.protocol =
        (struct protocol){request_find(request, &allow_record_option) != NULL, call, &server};
    serve(&server);
    host->status = ending_signal == 0 ? 0 : 128 + ending_signal;
    return server.out.failure == 0 || server.out.failure == EPIPE ||
           error_set(err, ERROR_SYSTEM, "cannot write standard output: %s",
                     strerror(server.out.failure));
}

static const struct option_group mcp_options = {
    "Options", (const struct option *const[]){&allow_record_option, NULL}};

const struct command mcp_command = {
    .name = "mcp",
    .operands = "",
    .purpose = "Serve the reports to an agent, as Model Context Protocol tools.",
    .details = "Speaks JSON-RPC on standard input and output. Each tool is a command, with `files` "
               "and the options as arguments, and answers with text that fits a budget. A profile "
               "stays loaded until its file changes.",
    .examples =
        (const char *const[]){"tracegist mcp", "claude mcp add tracegist -- tracegist mcp", NULL},
    .groups = (const struct option_group *const[]){&mcp_options, NULL},
    .run = run,
};
