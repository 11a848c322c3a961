#include "record/instruments.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/number.h"
#include "base/unit.h"
#include "os/file.h"
#include "os/scratch.h"

#define LOOK_NS (20 * NS_PER_MS)
enum { CHUNK_BYTES = 65536, WORDS_KEPT = 600, MOST_TOC_BYTES = 64 << 20, REQUESTS_BEFORE_KILL = 3 };
/// Statuses of `xctrace record`, as its users report them.
enum { STATUS_AMBIGUOUS_DEVICE = 28, STATUS_STOPPED = 54, STATUS_UNKNOWN_INSTRUMENT = 56 };

static const char install_advice[] =
    "install Xcode, and choose it with `sudo xcode-select -s /Applications/Xcode.app`";

static bool find_tool(struct argv *argv, struct error *err)
{
    return xctrace_find(argv) ||
           error_set(err, ERROR_SYSTEM, "xctrace is not in PATH; %s",
                     INSTRUMENTS_IS_DEFAULT
                         ? install_advice
                         : "it comes with Xcode, on a Mac. Here, record into a .tgist file, "
                           "without --template and --device");
}

bool instruments_probe(struct buffer *version, struct error *err)
{
    CLEANUP(array_deinit) struct argv argv = {0};
    if (!find_tool(&argv, err)) {
        return false;
    }
    ARRAY_PUSH(&argv, "version");
    ARRAY_PUSH(&argv, NULL);
    return program_capture(argv.items, WORDS_KEPT, version) ||
           error_set(err, ERROR_SYSTEM, "`xctrace version` fails; %s", install_advice);
}

bool instruments_start(struct instruments *instruments, struct error *err)
{
    if (!find_tool(&instruments->tool, err) || !signal_watch_init(&instruments->signals, err)) {
        return false;
    }
    const char *path = instruments->path;
    char *folder =
        arena_printf(&instruments->arena, "%s%s.XXXXXX", path[0] == '-' ? "./" : "", path);
    if (mkdtemp(folder) == NULL) {
        return error_set(err, ERROR_SYSTEM, "cannot write %s: %s; choose another path", path,
                         strerror(errno));
    }
    instruments->folder = folder;
    instruments->bundle = arena_printf(&instruments->arena, "%s/new.trace", folder);
    return true;
}

void instruments_deinit(struct instruments *instruments)
{
    if (instruments->folder != NULL && !instruments->keeps_folder) {
        scratch_remove(instruments->folder);
    }
    signal_watch_deinit(&instruments->signals);
    buffer_deinit(&instruments->tool_words);
    array_deinit(&instruments->tool);
    arena_deinit(&instruments->arena);
    *instruments = (struct instruments){0};
}

static void start_command(const struct instruments *instruments, const char *verb,
                          struct argv *argv)
{
    for (size_t i = 0; i < instruments->tool.count; i++) {
        ARRAY_PUSH(argv, instruments->tool.items[i]);
    }
    ARRAY_PUSH(argv, verb);
}

/// Adds nothing if `value` is NULL.
static void add_option(struct argv *argv, const char *name, const char *value)
{
    if (value != NULL) {
        ARRAY_PUSH(argv, name);
        ARRAY_PUSH(argv, value);
    }
}

static bool add_launch(struct instruments *instruments, const char *const *command,
                       struct argv *argv, struct error *err)
{
    // xctrace does not search PATH. An app is a folder, and a device has its own programs.
    CLEANUP(buffer_deinit) struct buffer path = {0};
    if (instruments->device == NULL && !program_find(command[0], &path) &&
        file_kind_of(command[0]) != FILE_FOLDER) {
        return error_set(err, ERROR_SYSTEM,
                         "cannot start %s: there is no such program; check its name and PATH",
                         command[0]);
    }
    add_option(argv, "--launch", "--");
    ARRAY_PUSH(argv,
               path.length > 0 ? arena_copy(&instruments->arena, buffer_str(&path)) : command[0]);
    for (size_t i = 1; command[i] != NULL; i++) {
        ARRAY_PUSH(argv, command[i]);
    }
    return true;
}

static bool make_command(struct instruments *instruments, const struct record_options *options,
                         const char *output_path, struct argv *argv, struct error *err)
{
    struct arena *arena = &instruments->arena;
    start_command(instruments, "record", argv);
    add_option(argv, "--template",
               instruments->template == NULL ? "Time Profiler" : instruments->template);
    add_option(argv, "--device", instruments->device);
    if (options->time_limit_ns > 0) {
        int64_t milliseconds = (options->time_limit_ns + NS_PER_MS - 1) / NS_PER_MS;
        add_option(argv, "--time-limit", arena_printf(arena, "%" PRId64 "ms", milliseconds));
    }
    ARRAY_PUSH(argv, "--no-prompt");
    add_option(argv, "--output", instruments->bundle);
    if (instruments->runs > 0) {
        ARRAY_PUSH(argv, "--append-run");
    }
    if (options->argv == NULL) {
        add_option(argv, "--attach", arena_printf(arena, "%" PRId64, options->pid));
    } else {
        add_option(argv, "--target-stdin", options->input == CHILD_INHERIT ? "-" : NULL);
        add_option(argv, "--target-stdout", output_path);
        if (!add_launch(instruments, options->argv, argv, err)) {
            return false;
        }
    }
    ARRAY_PUSH(argv, NULL);
    return true;
}

/// Passes on what the program has written since the last call.
static void pass_output(struct file *file, struct sink *out)
{
    struct error ignored;
    size_t got = 0;
    while (
        file->owned &&
        file_read(file, buffer_reserve(&out->pending, CHUNK_BYTES), CHUNK_BYTES, &got, &ignored) &&
        got > 0) {
        out->pending.length += got;
        sink_flush(out);
    }
}

/// Keeps the end of what is in xctrace's pipes, which may be megabytes. False if they are empty.
static bool keep_words(const struct child *tool, struct buffer *words)
{
    bool has_more = false;
    for (size_t i = 0; i < COUNT_OF(tool->pipes); i++) {
        ssize_t got = poll(&(struct pollfd){tool->pipes[i], POLLIN, 0}, 1, 0) > 0
                          ? read(tool->pipes[i], buffer_reserve(words, CHUNK_BYTES), CHUNK_BYTES)
                          : 0;
        words->length += (size_t)LARGER(got, 0);
        has_more |= got > 0;
    }
    if (words->length > WORDS_KEPT) {
        memmove(words->chars, words->chars + words->length - WORDS_KEPT, WORDS_KEPT);
        words->length = WORDS_KEPT;
    }
    return has_more;
}

/// Waits for xctrace. SIGINT makes it stop and save, which can take long, so only a user who
/// insists gets it killed.
static void follow(struct instruments *instruments, struct child *tool, struct file *output,
                   struct record_result *result)
{
    int requests = 0;
    for (bool has_ended = false; !has_ended;) {
        has_ended = signal_child_has_ended(tool->pid);
        bool has_more = keep_words(tool, &instruments->tool_words);
        pass_output(output, instruments->output);
        struct caught_signal caught =
            signal_watch_wait(&instruments->signals, has_more || has_ended ? 0 : LOOK_NS);
        if (caught.number == SIGTSTP) {
            signal_suspend();
        }
        if (!signal_asks_to_end(caught.number)) {
            continue;
        }
        if (++requests >= REQUESTS_BEFORE_KILL) {
            kill(tool->pid, SIGKILL);
        } else if (requests == 1 && !caught.from_terminal) {
            kill(tool->pid, SIGINT);
        }
    }
    result->was_interrupted = requests > 0;
    instruments->tool_status = child_wait(tool);
}

/// Puts xctrace's last words, and a remedy, after what went wrong.
static bool blame_tool(const struct instruments *instruments, const char *problem,
                       struct error *err)
{
    CLEANUP(buffer_deinit) struct buffer words = {0};
    for (struct str rest = str_trim(buffer_str(&instruments->tool_words)); rest.length > 0;) {
        buffer_separate(&words, " ");
        buffer_append(&words, str_take_word(&rest));
    }
    const char *remedy = "`tracegist doctor` checks xctrace, and `xcrun xctrace list templates` "
                         "names the templates";
    if (instruments->tool_status == STATUS_AMBIGUOUS_DEVICE) {
        remedy = "give --device an id from `xcrun xctrace list devices`";
    } else if (instruments->tool_status == STATUS_UNKNOWN_INSTRUMENT) {
        remedy = "choose a template from `xcrun xctrace list templates`";
    }
    return error_set(err, ERROR_SYSTEM, "%s. xctrace ended with status %d, and said: %s; %s",
                     problem, instruments->tool_status,
                     words.length == 0 ? "nothing" : buffer_text(&words), remedy);
}

/// What follows the last `key` in the table of contents, up to `end`.
static struct str last_value(struct str toc, const char *key, char end)
{
    size_t offset = str_find_last(toc, str_from(key));
    struct str rest = offset == STR_NOT_FOUND ? STR("") : str_skip(toc, offset + strlen(key));
    return str_take_until(&rest, end);
}

/// xctrace's own status does not say how the program ended; its table of contents does.
static void read_ending(const struct instruments *instruments, struct record_result *result)
{
    CLEANUP(array_deinit) struct argv argv = {0};
    CLEANUP(buffer_deinit) struct buffer toc = {0};
    start_command(instruments, "export", &argv);
    add_option(&argv, "--input", instruments->bundle);
    ARRAY_PUSH(&argv, "--toc");
    ARRAY_PUSH(&argv, NULL);
    program_capture(argv.items, MOST_TOC_BYTES, &toc);
    struct str text = buffer_str(&toc);
    result->hit_time_limit = str_contains(last_value(text, "<end-reason>", '<'), "limit");
    uint64_t status = 0;
    if (!result->hit_time_limit &&
        number_parse_decimal(last_value(text, " return-exit-status=\"", '"'), &status) &&
        status <= UINT8_MAX) {
        bool was_signalled =
            str_starts_with(last_value(text, " termination-reason=\"", '"'), "SIG");
        result->status = (int)status + (was_signalled && status < 128 ? 128 : 0);
    }
}

static bool has_part(struct instruments *instruments, const char *name)
{
    return file_kind_of(arena_printf(&instruments->arena, "%s/%s", instruments->bundle, name)) !=
           FILE_MISSING;
}

/// xctrace mixes its own words into its output, so the program's go through a file.
static bool open_output(const char *path, struct file *file, struct error *err)
{
    CLEANUP(file_writer_deinit) struct file_writer writer = {0};
    return file_writer_init(&writer, path, err) && file_writer_commit(&writer, err) &&
           file_open(file, path, err);
}

bool instruments_run(struct instruments *instruments, const struct record_options *options,
                     struct record_result *result, struct error *err)
{
    *result = (struct record_result){.errors = result->errors};
    CLEANUP(array_deinit) struct argv argv = {0};
    CLEANUP(file_deinit) struct file output = {0};
    CLEANUP(child_deinit) struct child tool = {0};
    const char *output_path =
        instruments->output == NULL
            ? NULL
            : arena_printf(&instruments->arena, "%s/output", instruments->folder);
    if (!make_command(instruments, options, output_path, &argv, err) ||
        (output_path != NULL && !open_output(output_path, &output, err)) ||
        !child_start(&tool,
                     (struct child_options){argv.items, options->input, CHILD_PIPE, CHILD_PIPE},
                     err)) {
        return false;
    }
    instruments->tool_words.length = 0;
    follow(instruments, &tool, &output, result);
    // A bundle is there from the first run on, so a later one must show its own folder.
    const char *run =
        arena_printf(&instruments->arena, "Trace%" PRId64 ".run", instruments->runs + 1);
    bool is_doubted = instruments->runs > 0 && tool.status != 0 && tool.status != STATUS_STOPPED;
    if (!has_part(instruments, is_doubted ? run : ".")) {
        return blame_tool(instruments, "nothing was recorded", err);
    }
    instruments->runs++;
    if (options->argv != NULL && !result->was_interrupted) {
        read_ending(instruments, result);
    }
    return true;
}

static bool move_into_place(struct instruments *instruments, struct error *err)
{
    const char *old = arena_printf(&instruments->arena, "%s/old.trace", instruments->folder);
    if ((rename(instruments->path, old) == 0 || errno == ENOENT) &&
        rename(instruments->bundle, instruments->path) == 0) {
        return true;
    }
    int failure = errno;
    rename(old, instruments->path);
    instruments->keeps_folder = true;
    return error_set(err, ERROR_SYSTEM, "cannot write %s: %s; the recording is in %s",
                     instruments->path, strerror(failure), instruments->bundle);
}

bool instruments_finish(struct instruments *instruments, struct error *err)
{
    struct error cause;
    if (instruments->can_read(instruments->bundle, &cause)) {
        return move_into_place(instruments, err);
    }
    // xctrace writes this file last. With it, Instruments may open what we cannot.
    if (!has_part(instruments, "form.template")) {
        return blame_tool(instruments, "the recording was cut off before it was saved", err);
    }
    if (file_kind_of(instruments->path) == FILE_MISSING) {
        return move_into_place(instruments, err);
    }
    instruments->keeps_folder = true;
    return error_set(err, ERROR_INPUT, "%s; that recording is kept, and %s is left as it was",
                     cause.message, instruments->path);
}
