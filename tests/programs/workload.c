// A program whose costs are known, for the tests and benchmarks of `record`.
//
//     workload STEP...
//
// Work is measured on the thread's CPU clock, so it is the same on a busy machine.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define FUNCTION __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline))

static volatile unsigned sink;
static pthread_mutex_t settings_lock = PTHREAD_MUTEX_INITIALIZER;

static double now_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

// The loop is a macro so that its time belongs to the function that uses it.
#define SPIN(ms)                                                                                   \
    for (double end = now_ms(CLOCK_THREAD_CPUTIME_ID) + (ms);                                      \
         now_ms(CLOCK_THREAD_CPUTIME_ID) < end;) {                                                 \
        unsigned state = sink;                                                                     \
        for (int i = 0; i < 200000; i++) {                                                         \
            state = (state ^ state >> 7) * 1664525U + __LINE__;                                    \
        }                                                                                          \
        sink = state;                                                                              \
    }

FUNCTION void heavy(double ms)
{
    SPIN(ms);
}

INLINED void light_inlined(double ms)
{
    SPIN(ms);
}

FUNCTION void light(double ms)
{
    light_inlined(ms);
}

FUNCTION void split(long ms)
{
    for (int round = 0; round < 3; round++) {
        heavy(0.7 * (double)ms / 3);
        light(0.3 * (double)ms / 3);
    }
}

/// A fixed amount of work, to time.
FUNCTION void count(long millions)
{
    unsigned state = sink;
    for (long i = 0; i < millions * 1000000; i++) {
        state = (state ^ state >> 7) * 1664525U + 1;
    }
    sink = state;
}

static int compare(const void *a, const void *b)
{
    return strcmp(a, b);
}

/// Its samples fall into the C library, and into a function that the library calls.
FUNCTION void sort_words(long ms)
{
    static char words[4096][16];
    for (double end = now_ms(CLOCK_THREAD_CPUTIME_ID) + (double)ms;
         now_ms(CLOCK_THREAD_CPUTIME_ID) < end;) {
        for (size_t i = 0; i < 4096; i++) {
            snprintf(words[i], sizeof words[i], "%u", sink = sink * 1664525U + 1);
        }
        qsort(words, 4096, sizeof words[0], compare);
    }
}

FUNCTION void read_zeros(long ms)
{
    static char zeros[1 << 20];
    int descriptor = open("/dev/zero", O_RDONLY);
    for (double end = now_ms(CLOCK_THREAD_CPUTIME_ID) + (double)ms;
         now_ms(CLOCK_THREAD_CPUTIME_ID) < end;) {
        sink += (unsigned)read(descriptor, zeros, sizeof zeros);
    }
    close(descriptor);
}

static void *busy_thread(void *ms)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    pthread_setname_np(pthread_self(), "worker");
    heavy((double)*(long *)ms);
    return NULL;
}

FUNCTION void crowd(long ms)
{
    pthread_t threads[8];
    for (size_t i = 0; i < 8; i++) {
        pthread_create(&threads[i], NULL, busy_thread, &ms);
    }
    for (size_t i = 0; i < 8; i++) {
        pthread_join(threads[i], NULL);
    }
}

static void report(const char *name, double start_ms)
{
    printf("%s %.3f\n", name, now_ms(CLOCK_MONOTONIC) - start_ms);
}

static void *hold_lock(void *ms)
{
    pthread_mutex_lock(&settings_lock);
    sink = 0;
    usleep((useconds_t)(*(long *)ms * 1000));
    pthread_mutex_unlock(&settings_lock);
    usleep(50000);
    return NULL;
}

FUNCTION void load_settings(long ms)
{
    pthread_t holder;
    sink = 1;
    pthread_create(&holder, NULL, hold_lock, &ms);
    while (sink != 0) {
    }
    double start_ms = now_ms(CLOCK_MONOTONIC);
    pthread_mutex_lock(&settings_lock); // WAIT load_settings
    report("load_settings", start_ms);
    pthread_mutex_unlock(&settings_lock);
    pthread_join(holder, NULL);
}

FUNCTION void retry(long ms)
{
    double start_ms = now_ms(CLOCK_MONOTONIC);
    for (int i = 0; i < 6; i++) {
        usleep((useconds_t)(ms * 1000 / 6)); // WAIT retry
    }
    report("retry", start_ms);
}

FUNCTION void doze(long times)
{
    double start_ms = now_ms(CLOCK_MONOTONIC);
    for (long i = 0; i < times; i++) {
        usleep(300); // WAIT doze
    }
    report("doze", start_ms);
}

FUNCTION void read_input(long bytes)
{
    char input[64];
    sink = (unsigned)read(STDIN_FILENO, input, (size_t)bytes % sizeof input); // WAIT read_input
}

FUNCTION void poll_between_work(long times)
{
    for (long i = 0; i < times; i++) {
        heavy(0.5);
        if (poll(NULL, 0, 1) < 0 && errno == EINTR) {
            puts("poll was interrupted");
        }
    }
}

FUNCTION void in_child(long ms)
{
    if (fork() == 0) {
        light((double)ms);
        _exit(0);
    }
    wait(NULL);
}

/// Loads ./plugin.so, which is this file built as a library.
FUNCTION void use_plugin(long ms)
{
    void *plugin = dlopen("./plugin.so", RTLD_NOW);
    ((void (*)(long))dlsym(plugin, "sort_words"))(ms);
    dlclose(plugin);
}

static long handler_ms;

static void on_signal(int number)
{
    heavy((double)handler_ms);
    printf("signal %d\n", number);
}

FUNCTION void in_handler(long ms)
{
    handler_ms = ms;
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
    raise(SIGUSR1);
    sink++;
}

FUNCTION void catch_signal(long number)
{
    signal((int)number, on_signal);
}

FUNCTION void send_signal(long number)
{
    raise((int)number);
}

/// Each level takes a kilobyte.
FUNCTION void descend(long levels) // NOLINT(misc-no-recursion)
{
    volatile char room[1000];
    room[0] = 0;
    if (levels == 0) {
        heavy(200);
    } else {
        descend(levels - 1);
    }
    sink += (unsigned)room[0];
}

/// Prints the kernel's account of the CPU time.
FUNCTION void account(long unused)
{
    (void)unused;
    printf("account %.3f\n", now_ms(CLOCK_PROCESS_CPUTIME_ID));
}

static void *work_and_exec(void *ms)
{
    heavy((double)*(long *)ms);
    execl("./workload", "workload", "account", NULL);
    return NULL;
}

FUNCTION void exec_in_thread(long ms)
{
    pthread_t thread;
    pthread_create(&thread, NULL, work_and_exec, &ms);
    pthread_join(thread, NULL);
}

FUNCTION void set_signal_stack(long bytes)
{
    static char room[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = room, .ss_size = (size_t)bytes}, NULL);
}

static void leave(long status)
{
    exit((int)status);
}

static const struct {
    const char *name;
    void (*run)(long amount);
} steps[] = {
    {"split", split},         {"count", count},
    {"sort", sort_words},     {"kernel", read_zeros},
    {"crowd", crowd},         {"lock", load_settings},
    {"sleep", retry},         {"doze", doze},
    {"read", read_input},     {"poll", poll_between_work},
    {"fork", in_child},       {"plugin", use_plugin},
    {"handler", in_handler},  {"catch", catch_signal},
    {"raise", send_signal},   {"deep", descend},
    {"account", account},     {"exit", leave},
    {"exec", exec_in_thread}, {"signal_stack", set_signal_stack},
};

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (int i = 1; i < argc; i++) {
        size_t length = strcspn(argv[i], "=");
        for (size_t j = 0; j < sizeof steps / sizeof steps[0]; j++) {
            if (strlen(steps[j].name) == length && strncmp(argv[i], steps[j].name, length) == 0) {
                steps[j].run(argv[i][length] == '=' ? strtol(argv[i] + length + 1, NULL, 10) : 0);
            }
        }
    }
    return 0;
}
