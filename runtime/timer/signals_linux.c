// Sharing the timer's signal with the program, which sees the handler that it has set, and gets
// only the signals that others send.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#include <errno.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "timer.h"

static void *_Atomic next_sigaction;
static void *_Atomic next_sigmask;
static void *_Atomic next_procmask;
static void *_Atomic next_signal;
static struct sigaction programs_action;
static pid_t owner; // A child of vfork shares our memory, but neither our handler nor our timer.

void signals_install(void (*handler)(int, siginfo_t *, void *))
{
    struct sigaction action = {.sa_sigaction = handler,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    // A handler of the program that jumps out of ours would leave the channel half written.
    sigfillset(&action.sa_mask);
    NEXT(sigaction, &next_sigaction)(TIMER_SIGNAL, &action, &programs_action);
    owner = getpid();
    // The program may first call these in a handler, where looking them up is not safe.
    (void)NEXT(sigprocmask, &next_procmask);
    (void)NEXT(signal, &next_signal);
}

void signals_after_fork(void)
{
    owner = getpid();
}

void signals_unblock(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, TIMER_SIGNAL);
    NEXT(pthread_sigmask, &next_sigmask)(SIG_UNBLOCK, &set, NULL);
}

static bool program_handles_it(void)
{
    return programs_action.sa_handler != SIG_DFL && programs_action.sa_handler != SIG_IGN;
}

void signals_pass_on(siginfo_t *info, void *context)
{
    if (!program_handles_it()) {
        return;
    }
    if ((programs_action.sa_flags & SA_SIGINFO) != 0) {
        programs_action.sa_sigaction(TIMER_SIGNAL, info, context);
    } else {
        programs_action.sa_handler(TIMER_SIGNAL);
    }
}

EXPORTED int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    if (number != TIMER_SIGNAL || owner != getpid()) {
        return NEXT(sigaction, &next_sigaction)(number, action, old);
    }
    struct sigaction before = programs_action;
    if (action != NULL) {
        programs_action = *action;
    }
    if (old != NULL) {
        *old = before;
    }
    return 0;
}

EXPORTED sighandler_t signal(int number, sighandler_t handler)
{
    if (number != TIMER_SIGNAL) {
        return NEXT(signal, &next_signal)(number, handler);
    }
    struct sigaction old = {0};
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, &old);
    return old.sa_handler;
}

/// Our handler runs on the alternate stack, as Go requires. One that the program has sized for an
/// older processor, and never used, would overflow at the first sample.
EXPORTED int sigaltstack(const stack_t *stack, stack_t *old)
{
    enum { HANDLER_BYTES = 4096, USUAL_FRAME_BYTES = 3584 };
    int result = (int)syscall(SYS_sigaltstack, stack, old);
    if (result != 0 || stack == NULL || (stack->ss_flags & SS_DISABLE) != 0 || owner != getpid()) {
        return result;
    }
    int saved_errno = errno;
    size_t frame_bytes = getauxval(AT_MINSIGSTKSZ);
    struct sigaction ours;
    if (stack->ss_size < HANDLER_BYTES + (frame_bytes > 0 ? frame_bytes : USUAL_FRAME_BYTES) &&
        NEXT(sigaction, &next_sigaction)(TIMER_SIGNAL, NULL, &ours) == 0) {
        ours.sa_flags &= ~SA_ONSTACK;
        NEXT(sigaction, &next_sigaction)(TIMER_SIGNAL, &ours, NULL);
    }
    errno = saved_errno;
    return result;
}

/// Worker threads often block every signal, and would go without samples.
static const sigset_t *without_timer(int how, const sigset_t *set, sigset_t *copy)
{
    if (set == NULL || how == SIG_UNBLOCK || owner == 0 || program_handles_it()) {
        return set;
    }
    *copy = *set;
    sigdelset(copy, TIMER_SIGNAL);
    return copy;
}

EXPORTED int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    sigset_t copy;
    return NEXT(pthread_sigmask, &next_sigmask)(how, without_timer(how, set, &copy), old);
}

EXPORTED int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    sigset_t copy;
    return NEXT(sigprocmask, &next_procmask)(how, without_timer(how, set, &copy), old);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
