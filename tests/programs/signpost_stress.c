// Sends signposts under hard conditions. The first argument says which.
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <tracegist/signpost.h>
#include <unistd.h>

static struct tg_log work = TG_LOG("com.example.stress", "Work");
static volatile sig_atomic_t signals;

static void send_pairs(int count)
{
    for (int i = 0; i < count; i++) {
        errno = EDOM;
        TG_INTERVAL(&work, "Pair", TG_PUBLIC("text", "some words"), TG_PUBLIC("i", i % 7));
        if (errno != EDOM) {
            abort();
        }
    }
}

static void *run_thread(void *unused)
{
    send_pairs(1000);
    return unused;
}

/// The threads come in waves and are joined only at the end, so that nothing but the library orders
/// the use of a chunk by one and then by another.
static void use_threads(void)
{
    static pthread_t threads[40];
    for (int i = 0; i < 40; i++) {
        pthread_create(&threads[i], NULL, run_thread, NULL);
        usleep(i % 4 == 3 ? 30000 : 0);
    }
    for (int i = 0; i < 40; i++) {
        pthread_join(threads[i], NULL);
    }
}

static void use_fork(void)
{
    tg_interval_begin(&work, 1, "Parent");
    for (int i = 0; i < 3; i++) {
        if (fork() == 0) {
            send_pairs(1000);
            i == 0 ? _exit(0) : i == 1 ? exit(0) : (void)raise(SIGKILL);
        }
    }
    send_pairs(1000);
    while (wait(NULL) > 0) {
    }
    tg_interval_end(&work, 1, "Parent");
}

static void on_signal(int number)
{
    (void)number;
    signals++;
    tg_event(&work, 0, "Signal");
}

static void use_signals(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_signal}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    for (int i = 0; i < 100000; i++) {
        tg_event(&work, 0, "Loop");
    }
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    printf("sent %d\n", 100000 + signals);
}

/// Sends more than the channel holds while the recorder, which is the parent, is stopped.
static void overflow(void)
{
    enum { EVENTS = 300000 };
    char text[250] = {0};
    memset(text, 'x', sizeof text - 1);
    kill(getppid(), SIGSTOP);
    for (int i = 0; i < EVENTS; i++) {
        tg_event(&work, 0, "Flood", TG_PUBLIC("a", text), TG_PUBLIC("b", text),
                 TG_PUBLIC("c", text), TG_PUBLIC("d", text));
    }
    kill(getppid(), SIGCONT);
    printf("sent %d\n", EVENTS);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"threads", use_threads},
                 {"fork", use_fork},
                 {"signals", use_signals},
                 {"overflow", overflow}};
    for (size_t i = 0; i < sizeof modes / sizeof *modes && argc == 2; i++) {
        if (strcmp(argv[1], modes[i].name) == 0) {
            modes[i].run();
            return 0;
        }
    }
    return 2;
}
