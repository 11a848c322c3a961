#include "mcp/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cursor.h"
#include "base/utf8.h"
#include "command/cache.h"
#include "command/options.h"
#include "os/file.h"

// A packet is a length of eight bytes and then that many. That of a request holds words that end in
// NUL: the tool, then pairs of an option's name (empty for an operand) and a value. That of an
// answer holds one byte, 1 for an error, and the text.

enum { CHUNK_BYTES = 64 * 1024, PRINTED_KEPT_BYTES = 1024, GRACE_STEPS = 100, STEP_MS = 10 };

static bool send_packet(int channel, struct str body)
{
    uint64_t length = body.length;
    struct file_writer writer = {.descriptor = channel};
    file_writer_write(&writer, (struct str){(const char *)&length, sizeof length});
    file_writer_write(&writer, body);
    return writer.failure == 0;
}

static bool holds_packet(const struct buffer *received, struct cursor *body)
{
    struct cursor in = {buffer_str(received)};
    *body = cursor_take(&in, cursor_u64(&in));
    return !body->failed;
}

/// False at the end of the stream.
static bool read_more(int descriptor, struct buffer *out)
{
    struct error ignored = {0};
    size_t got = 0;
    bool is_read = file_read(&(struct file){descriptor}, buffer_reserve(out, CHUNK_BYTES),
                             CHUNK_BYTES, &got, &ignored);
    out->length += got;
    return is_read && got > 0;
}

static bool is_readable(int descriptor)
{
    return poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, 0) > 0;
}

static void append_word(struct buffer *out, const char *word)
{
    buffer_append_text(out, word == NULL ? "" : word);
    buffer_append_char(out, '\0');
}

static void pack_request(const struct tool *tool, const struct request *request, struct buffer *out)
{
    append_word(out, tool->name);
    for (size_t i = 0; i < request->operands.count; i++) {
        append_word(out, "");
        append_word(out, request->operands.items[i]);
    }
    for (size_t i = 0; i < request->settings.count; i++) {
        append_word(out, request->settings.items[i].option->name);
        append_word(out, request->settings.items[i].text);
    }
}

static bool unpack_arguments(struct cursor *in, struct request *request, struct error *err)
{
    while (cursor_left(in) > 0) {
        struct str name = cursor_string(in);
        const char *value = cursor_string(in).chars;
        if (name.length == 0) {
            ARRAY_PUSH(&request->operands, value);
            continue;
        }
        const struct option *option = str_is(name, budget_option.name)
                                          ? &budget_option
                                          : command_find_option(request->command, name, err);
        if (option == NULL ||
            !request_set(request, option, option->kind == OPTION_FLAG ? NULL : value, err)) {
            return false;
        }
    }
    return true;
}

static bool answer_packet(int channel, struct cursor *body, struct profile_cache *cache)
{
    const struct tool *tool = tool_find(cursor_string(body), true);
    CLEANUP(request_deinit) struct request request = {tool_command(tool)};
    CLEANUP(answer_deinit) struct answer answer = {0};
    struct error err = {0};
    if (unpack_arguments(body, &request, &err)) {
        tool_call(tool, &request, cache, &answer);
    } else {
        answer_fail(&answer, &err);
    }
    CLEANUP(buffer_deinit) struct buffer packet = {0};
    buffer_append_char(&packet, (char)answer.is_error);
    buffer_append(&packet, buffer_str(&answer.text));
    return send_packet(channel, buffer_str(&packet));
}

static void answer_packets(int channel)
{
    CLEANUP(cache_deinit) struct profile_cache cache = {0};
    CLEANUP(buffer_deinit) struct buffer received = {0};
    for (bool is_open = true; is_open && read_more(channel, &received);) {
        struct cursor body;
        if (holds_packet(&received, &body)) {
            is_open = answer_packet(channel, &body, &cache);
            cache_end_request(&cache);
            received.length = 0;
        }
    }
}

static _Noreturn void become_worker(int channel, int output)
{
    setpgid(0, 0);
    const int signals[] = {SIGPIPE, SIGTERM, SIGINT, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        signal(signals[i], SIG_DFL);
    }
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (dup2(nothing, STDIN_FILENO) < 0 || dup2(output, STDOUT_FILENO) < 0 ||
        dup2(output, STDERR_FILENO) < 0) {
        _exit(ERROR_SYSTEM);
    }
    close(nothing);
    close(output);
    answer_packets(channel);
    _exit(0);
}

static bool start(struct worker *worker, struct error *err)
{
    // The server's and the worker's ends of the channel, and then of the output.
    int ends[4] = {-1, -1, -1, -1};
    bool is_open = socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && pipe(ends + 2) == 0 &&
                   fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
    pid_t pid = is_open ? fork() : -1;
    int cause = errno;
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        if (ends[i] >= 0 && (pid < 0 || (i % 2 == 0) == (pid == 0))) {
            close(ends[i]);
        }
    }
    if (pid == 0) {
        become_worker(ends[1], ends[3]);
    }
    if (pid < 0) {
        return error_set(err, ERROR_SYSTEM, "cannot start a process for the tool: %s",
                         strerror(cause));
    }
    setpgid(pid, pid);
    *worker = (struct worker){pid, ends[0], ends[2]};
    return true;
}

/// Reads a bounded amount, because a program that was left running may print for ever.
static void read_printed(struct worker *worker)
{
    struct buffer *printed = &worker->printed;
    for (int i = 0; i < 16 && worker->output >= 0 && is_readable(worker->output); i++) {
        if (!read_more(worker->output, printed)) {
            close(worker->output);
            worker->output = -1;
        }
        if (printed->length > PRINTED_KEPT_BYTES) {
            memmove(printed->chars, printed->chars + printed->length - PRINTED_KEPT_BYTES,
                    PRINTED_KEPT_BYTES);
            printed->length = PRINTED_KEPT_BYTES;
            worker->was_printed_cut = true;
        }
    }
}

/// Waits a little for the end of the worker, without reaping it: its group's id stays ours.
static siginfo_t await_end(pid_t pid)
{
    siginfo_t end = {0};
    for (int i = 0; i < GRACE_STEPS; i++) {
        if (waitid(P_PID, (id_t)pid, &end, WEXITED | WNOHANG | WNOWAIT) != 0 || end.si_pid != 0) {
            break;
        }
        poll(NULL, 0, i == 0 ? 1 : STEP_MS);
    }
    return end;
}

void worker_stop(struct worker *worker, bool is_busy)
{
    if (worker->pid == 0) {
        return;
    }
    close(worker->channel);
    if (is_busy) {
        kill(-worker->pid, SIGTERM);
        await_end(worker->pid);
    }
    kill(is_busy ? -worker->pid : worker->pid, SIGKILL);
    while (waitpid(worker->pid, NULL, 0) < 0 && errno == EINTR) {
    }
    if (worker->output >= 0) {
        close(worker->output);
    }
    buffer_deinit(&worker->received);
    buffer_deinit(&worker->printed);
    *worker = (struct worker){0};
}

bool worker_send(struct worker *worker, const struct tool *tool, const struct request *request,
                 struct error *err)
{
    // An idle worker says nothing, so this one has ended.
    if (worker->pid != 0 && is_readable(worker->channel)) {
        worker_stop(worker, false);
    }
    if (worker->pid == 0 && !start(worker, err)) {
        return false;
    }
    read_printed(worker);
    worker->received.length = 0;
    worker->printed.length = 0;
    worker->was_printed_cut = false;
    CLEANUP(buffer_deinit) struct buffer packet = {0};
    pack_request(tool, request, &packet);
    send_packet(worker->channel, buffer_str(&packet)); // A failure shows as the worker's end.
    return true;
}

static void take_printed(const struct worker *worker, struct buffer *out)
{
    struct str rest = buffer_str(&worker->printed);
    if (rest.length > 0) {
        buffer_append_text(out, worker->was_printed_cut ? "The end of what was printed:\n"
                                                        : "What was printed:\n");
    }
    while (rest.length > 0) {
        utf8_append_printable(out, str_take_until(&rest, '\n'));
        buffer_append_char(out, '\n');
    }
}

bool worker_receive(struct worker *worker, struct answer *answer)
{
    bool has_ended = is_readable(worker->channel) && !read_more(worker->channel, &worker->received);
    read_printed(worker);
    struct cursor body;
    if (holds_packet(&worker->received, &body)) {
        answer->is_error = cursor_u8(&body) != 0;
        buffer_append(&answer->text, cursor_bytes(&body, cursor_left(&body)));
    } else if (has_ended) {
        siginfo_t end = await_end(worker->pid);
        answer->is_error = true;
        buffer_printf(&answer->text,
                      "the tool ended with %s %d before it had an answer, perhaps for lack of "
                      "memory; the server goes on",
                      end.si_code == CLD_EXITED ? "status" : "signal", end.si_status);
    } else {
        return false;
    }
    take_printed(worker, &answer->printed);
    if (has_ended) {
        worker_stop(worker, true);
    }
    return true;
}
