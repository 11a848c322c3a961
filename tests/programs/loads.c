// Ten loads that overlap, each begun on the main thread and ended on a worker, and one that is
// cancelled. Each prints how long it waited for the network by its own clock, at least and at most.
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <tracegist/signpost.h>

#ifndef DECODE_MS
#define DECODE_MS 20
#endif

enum { LOADS = 10, NETWORK_NS = 60000000, PRESENT_NS = 5000000 };

static struct tg_log feed = TG_LOG("com.example.feed", "Performance");
static struct tg_log taps = TG_LOG("com.example.feed", TG_POINTS_OF_INTEREST);
static pthread_barrier_t all_begun;

struct load {
    pthread_t thread;
    int page;
    tg_signpost_id id;
};

static long long now_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void pause_for(long ns)
{
    for (struct timespec left = {0, ns}; nanosleep(&left, &left) != 0;) {
    }
}

__attribute__((noinline)) static void decode(void)
{
    TG_INTERVAL(&feed, "Decode");
    for (long long end = now_ns(CLOCK_THREAD_CPUTIME_ID) + DECODE_MS * 1000000LL;;) {
        for (volatile int i = 0; i < 100000; i++) {
        }
        if (now_ns(CLOCK_THREAD_CPUTIME_ID) >= end) {
            return;
        }
    }
}

static void *run_load(void *context)
{
    const struct load *load = context;
    pthread_barrier_wait(&all_begun);
    long long before = now_ns(CLOCK_MONOTONIC);
    tg_interval_begin(&feed, load->id, "Network");
    long long start = now_ns(CLOCK_MONOTONIC);
    pause_for(NETWORK_NS);
    long long end = now_ns(CLOCK_MONOTONIC);
    tg_interval_end(&feed, load->id, "Network");
    printf("network %lld %lld\n", end - start, now_ns(CLOCK_MONOTONIC) - before);
    if (load->page == LOADS) {
        tg_event(&feed, load->id, "Cancelled");
        return NULL;
    }
    tg_event(&feed, load->id, "ResponseReceived", TG_PUBLIC("bytes", 1000 * load->page));
    decode();
    {
        TG_INTERVAL(&feed, "Present", TG_PUBLIC("rows", 20));
        pause_for(PRESENT_NS);
    }
    tg_interval_end(&feed, load->id, "LoadFeed", TG_PUBLIC("result", "ok"));
    return NULL;
}

int main(void)
{
    static struct load loads[LOADS + 1];
    pthread_barrier_init(&all_begun, NULL, LOADS + 1);
    tg_event(&taps, TG_SIGNPOST_ID_EXCLUSIVE, "Refresh");
    for (int i = 0; i <= LOADS; i++) {
        struct load *load = &loads[i];
        load->page = i;
        load->id = i % 2 == 0 ? tg_signpost_id_make(&feed) : tg_signpost_id_from(&feed, load);
        tg_interval_begin(&feed, load->id, "LoadFeed", TG_PUBLIC("page", i % 2),
                          TG_PRIVATE("user", "s3cret-name"));
        pthread_create(&load->thread, NULL, run_load, load);
    }
    for (int i = 0; i <= LOADS; i++) {
        pthread_join(loads[i].thread, NULL);
    }
    return 0;
}
