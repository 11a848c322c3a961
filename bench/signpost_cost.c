// Prints the CPU time of a call of clock_gettime and of a begin and end pair, without and with
// arguments, in nanoseconds. The three take turns, and each figure is the median of the turns.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <tracegist/signpost.h>

enum { TURNS = 21, CALLS = 20000, KINDS = 3 };

struct tg_log feed = TG_LOG("com.example.app", "Performance");

static void read_clock(void)
{
    struct timespec now;
    for (int i = 0; i < CALLS; i++) {
        clock_gettime(CLOCK_MONOTONIC, &now);
    }
}

static void send_pairs(void)
{
    for (int i = 0; i < CALLS; i++) {
        tg_signpost_id id = tg_signpost_id_make(&feed);
        tg_interval_begin(&feed, id, "LoadFeed");
        tg_interval_end(&feed, id, "LoadFeed");
    }
}

static void send_pairs_with_arguments(void)
{
    for (int i = 0; i < CALLS; i++) {
        tg_signpost_id id = tg_signpost_id_make(&feed);
        tg_interval_begin(&feed, id, "LoadFeed", TG_PUBLIC("page", i % 100),
                          TG_PRIVATE("user", "name"));
        tg_interval_end(&feed, id, "LoadFeed");
    }
}

static double cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(void)
{
    void (*const kinds[KINDS])(void) = {read_clock, send_pairs, send_pairs_with_arguments};
    double costs[KINDS][TURNS];
    for (int turn = 0; turn < TURNS; turn++) {
        for (int kind = 0; kind < KINDS; kind++) {
            double start = cpu_ns();
            kinds[kind]();
            costs[kind][turn] = (cpu_ns() - start) / CALLS;
        }
    }
    printf("costs %d", 2 * TURNS * CALLS);
    for (int kind = 0; kind < KINDS; kind++) {
        qsort(costs[kind], TURNS, sizeof(double), compare);
        printf(" %.3f", costs[kind][TURNS / 2]);
    }
    printf("\n");
    return 0;
}
