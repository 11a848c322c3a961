#include "record/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/unit.h"
#include "os/file.h"
#include "record/allocs_layout.h"
#include "record/channel_layout.h"
#include "record/proc.h"

static const int passed_signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGALRM};

void launch_init(struct launch *launch)
{
    *launch = (struct launch){.has_signals = true};
    sigemptyset(&launch->handled);
    for (size_t i = 0; i < COUNT_OF(passed_signals); i++) {
        sigaddset(&launch->handled, passed_signals[i]);
    }
    sigaddset(&launch->handled, SIGCHLD);
    // With these blocked, a write that cannot go on fails instead of ending us.
    sigaddset(&launch->handled, SIGXFSZ);
    sigaddset(&launch->handled, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &launch->handled, &launch->old_mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &launch->old_child_action);
}

static void reap(struct launch *launch, int flags)
{
    int status = 0;
    if (launch->pid != 0 && wait4(launch->pid, &status, flags, &launch->usage) != 0) {
        launch->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
        launch->pid = 0;
    }
}

void launch_deinit(struct launch *launch)
{
    if (launch->pid != 0) {
        kill(launch->pid, SIGKILL);
        reap(launch, 0);
    }
    for (size_t i = 0; i < launch->descriptors.count; i++) {
        close(launch->descriptors.items[i]);
    }
    array_deinit(&launch->descriptors);
    witness_deinit(&launch->witness);
    if (launch->has_signals) {
        while (sigtimedwait(&launch->handled, NULL, &(struct timespec){0}) > 0) {
        }
        sigaction(SIGCHLD, &launch->old_child_action, NULL);
        pthread_sigmask(SIG_SETMASK, &launch->old_mask, NULL);
    }
    arena_deinit(&launch->arena);
    *launch = (struct launch){0};
}

bool launch_find_library(const char *name, struct buffer *path, struct error *err)
{
    static const char *const folders[] = {"", "../lib/tracegist/"};
    CLEANUP(buffer_deinit) struct buffer own = {0};
    proc_read_link(getpid(), "exe", &own);
    own.length -= str_base_name(buffer_str(&own)).length;
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        path->length = 0;
        buffer_printf(path, "%s%s%s", buffer_text(&own), folders[i], name);
        if (file_kind_of(buffer_text(path)) == FILE_REGULAR) {
            return true;
        }
    }
    return error_set(err, ERROR_SYSTEM,
                     "%s is neither in %s nor in ../lib/tracegist from there; run `make` or `make "
                     "install` again",
                     name, buffer_text(&own));
}

/// LD_PRELOAD cannot hold a space or a colon, so such a path goes by a descriptor of ours.
static void append_preload(struct launch *launch, const char *path, struct buffer *list)
{
    buffer_separate(list, ":");
    if (strpbrk(path, " :") == NULL) {
        buffer_append_text(list, path);
        return;
    }
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    ARRAY_PUSH(&launch->descriptors, descriptor);
    buffer_printf(list, "/proc/%d/fd/%d", getpid(), descriptor);
}

static char **make_environment(struct launch *launch, const char *variable,
                               struct text_list preloads)
{
    size_t count = 0;
    while (environ[count] != NULL) {
        count++;
    }
    char **variables = arena_allocate(&launch->arena, count + 4, sizeof(char *));
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct str entry = str_from(environ[i]);
        if (!str_starts_with(entry, CHANNEL_VARIABLE "=") &&
            (preloads.count == 0 ||
             !str_starts_with_any(entry,
                                  (const char *const[]){"LD_PRELOAD=", "ASAN_OPTIONS=", NULL}))) {
            variables[kept++] = environ[i];
        }
    }
    if (variable[0] != '\0') {
        variables[kept++] = (char *)variable;
    }
    if (preloads.count > 0) {
        CLEANUP(buffer_deinit) struct buffer list = {0};
        const char *theirs = getenv("LD_PRELOAD");
        // The tracer must come before an allocator that the user preloads.
        size_t first = str_ends_with(str_from(preloads.items[0]), ALLOCS_LIBRARY);
        if (first > 0) {
            append_preload(launch, preloads.items[0], &list);
        }
        if (theirs != NULL) {
            buffer_separate(&list, ":");
            buffer_append_text(&list, theirs);
        }
        for (size_t i = first; i < preloads.count; i++) {
            append_preload(launch, preloads.items[i], &list);
        }
        variables[kept++] = arena_printf(&launch->arena, "LD_PRELOAD=%s", buffer_text(&list));
        // Else a program built with AddressSanitizer refuses to start.
        const char *asan = getenv("ASAN_OPTIONS");
        variables[kept] = arena_printf(&launch->arena, "ASAN_OPTIONS=verify_asan_link_order=0:%s",
                                       asan == NULL ? "" : asan);
    }
    return variables;
}

static _Noreturn void run_child(const struct launch *launch, const struct record_options *options,
                                char **environment, int gate)
{
    char go = 0;
    close(launch->gate);
    if (read(gate, &go, 1) != 1) {
        _exit(127);
    }
    const enum child_stream streams[] = {options->input, options->output, options->errors};
    for (int i = 0; i <= STDERR_FILENO; i++) {
        if (streams[i] != CHILD_INHERIT) {
            dup2(streams[i] == CHILD_PIPE ? launch->errors : open("/dev/null", O_RDWR | O_CLOEXEC),
                 i);
        }
    }
    sigaction(SIGCHLD, &launch->old_child_action, NULL);
    sigprocmask(SIG_SETMASK, &launch->old_mask, NULL);
    execvpe(options->argv[0], (char *const *)options->argv, environment);
    int failure = errno;
    send(gate, &failure, sizeof failure, MSG_NOSIGNAL);
    _exit(127);
}

static bool cannot_start(const char *name, int failure, struct error *err)
{
    return error_set(err, ERROR_SYSTEM, "cannot start %s: %s; check its %s", name,
                     strerror(failure), failure == EACCES ? "permissions" : "name and PATH");
}

bool launch_prepare(struct launch *launch, const struct record_options *options,
                    const char *variable, struct text_list preloads, struct error *err)
{
    char **environment = make_environment(launch, variable, preloads);
    int ends[2];
    if (options->errors == CHILD_PIPE) {
        // Unlike a pipe, a file never makes the program wait for us.
        launch->errors = memfd_create("errors", MFD_CLOEXEC);
        ARRAY_PUSH(&launch->descriptors, launch->errors);
    }
    if (launch->errors < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return cannot_start(options->argv[0], errno, err);
    }
    launch->gate = ends[0];
    ARRAY_PUSH(&launch->descriptors, launch->gate);
    pid_t pid = fork();
    if (pid == 0) {
        run_child(launch, options, environment, ends[1]);
    }
    int failure = errno;
    close(ends[1]);
    launch->pid = LARGER(pid, 0);
    witness_init(&launch->witness);
    return pid > 0 || cannot_start(options->argv[0], failure, err);
}

bool launch_release(struct launch *launch, const char *name, struct error *err)
{
    int failure = 0;
    send(launch->gate, "", 1, MSG_NOSIGNAL);
    return read(launch->gate, &failure, sizeof failure) <= 0 || cannot_start(name, failure, err);
}

static void pass_signal(struct launch *launch, const siginfo_t *signal)
{
    int number = signal->si_signo;
    struct sigaction action;
    sigaction(number, NULL, &action);
    launch->was_interrupted |=
        action.sa_handler != SIG_IGN && number != SIGUSR1 && number != SIGUSR2 && number != SIGALRM;
    // The terminal signals the whole group, and so does a program that signals us.
    bool has_it = witness_shares(&launch->witness, number, launch->pid) ||
                  (signal->si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT)) ||
                  signal->si_pid == launch->pid;
    if (launch->pid != 0 && !has_it) {
        kill(launch->pid, number);
    }
}

void launch_sleep(struct launch *launch, int64_t duration_ns)
{
    struct timespec duration = {duration_ns / NS_PER_S, duration_ns % NS_PER_S};
    siginfo_t signal;
    int number = sigtimedwait(&launch->handled, &signal, &duration);
    if (number == SIGCHLD) {
        reap(launch, WNOHANG);
    } else if (number > 0 && number != SIGXFSZ && number != SIGPIPE) {
        pass_signal(launch, &signal);
    }
}

void launch_read_errors(const struct launch *launch, struct buffer *out)
{
    out->length = 0;
    if (launch->errors <= 0) {
        return;
    }
    off_t start = lseek(launch->errors, 0, SEEK_CUR) - CHILD_ERRORS_KEPT;
    if (start > 0) {
        fallocate(launch->errors, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, start);
    }
    ssize_t got = pread(launch->errors, buffer_reserve(out, CHILD_ERRORS_KEPT), CHILD_ERRORS_KEPT,
                        LARGER(start, 0));
    out->length = (size_t)LARGER(got, 0);
}
