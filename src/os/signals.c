#include "os/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/unit.h"

static const int watched[WATCHED_SIGNAL_COUNT] = {SIGCHLD, SIGINT,  SIGQUIT, SIGTERM, SIGHUP,
                                                  SIGPIPE, SIGTSTP, SIGUSR1, SIGUSR2};

// NOLINTNEXTLINE(*-non-const-global-variables): a handler has no other way to find it.
static volatile sig_atomic_t notice_descriptor;

static void notice(int number, siginfo_t *details, void *context)
{
    (void)context;
    int saved = errno;
    char message[] = {(char)number, (char)(details->si_code == SI_USER)};
    (void)!write(notice_descriptor, message, sizeof message);
    errno = saved;
}

bool signal_watch_init(struct signal_watch *watch, struct error *err)
{
    *watch = (struct signal_watch){0};
    if (pipe(watch->pipe) != 0) {
        return error_set(err, ERROR_SYSTEM, "cannot make a pipe: %s", strerror(errno));
    }
    for (size_t i = 0; i < COUNT_OF(watch->pipe); i++) {
        fcntl(watch->pipe[i], F_SETFD, FD_CLOEXEC);
        fcntl(watch->pipe[i], F_SETFL, O_NONBLOCK);
    }
    notice_descriptor = watch->pipe[1];
    struct sigaction action = {.sa_sigaction = notice, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < WATCHED_SIGNAL_COUNT; i++) {
        sigaction(watched[i], NULL, &watch->old_actions[i]);
        if (watched[i] == SIGCHLD || watch->old_actions[i].sa_handler != SIG_IGN) {
            sigaction(watched[i], &action, NULL);
        }
    }
    watch->is_started = true;
    return true;
}

static bool is_in_foreground(void)
{
    int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (terminal < 0) {
        return false;
    }
    bool is_ours = tcgetpgrp(terminal) == getpgrp();
    close(terminal);
    return is_ours;
}

struct caught_signal signal_watch_wait(struct signal_watch *watch, int64_t duration_ns)
{
    struct pollfd wait = {watch->pipe[0], POLLIN, 0};
    int64_t milliseconds = (LARGER(duration_ns, 0) + NS_PER_MS - 1) / NS_PER_MS;
    poll(&wait, 1, (int)SMALLER(milliseconds, INT32_MAX));
    unsigned char message[2];
    if (read(watch->pipe[0], message, sizeof message) != sizeof message) {
        return (struct caught_signal){0};
    }
    int number = message[0];
    bool has_key = number == SIGINT || number == SIGQUIT || number == SIGTSTP;
    return (struct caught_signal){number, has_key && message[1] == 0 && is_in_foreground()};
}

void signal_watch_deinit(struct signal_watch *watch)
{
    if (watch->is_started) {
        for (size_t i = 0; i < WATCHED_SIGNAL_COUNT; i++) {
            sigaction(watched[i], &watch->old_actions[i], NULL);
        }
        close(watch->pipe[0]);
        close(watch->pipe[1]);
    }
    watch->is_started = false;
}

bool signal_child_has_ended(pid_t pid)
{
    siginfo_t child = {0};
    // macOS also reports a child that has only stopped.
    return waitid(P_PID, (id_t)pid, &child, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           (child.si_pid != 0 && child.si_code != CLD_STOPPED);
}

void signal_suspend(void)
{
    struct sigaction ours;
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &ours);
    raise(SIGTSTP);
    sigaction(SIGTSTP, &ours, NULL);
}
