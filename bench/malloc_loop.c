// Allocates and frees, 15 calls deep, and prints its CPU time: malloc_loop PAIRS
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define CALL(name, callee)                                                                         \
    static __attribute__((noinline)) void name(long pairs)                                         \
    {                                                                                              \
        callee(pairs);                                                                             \
        __asm__ volatile(""); /* No tail call. */                                                  \
    }

static __attribute__((noinline)) void churn(long pairs)
{
    for (long i = 0; i < pairs; i++) {
        void *block = malloc(16 + (size_t)i % 256);
        __asm__ volatile("" : : "r"(block) : "memory");
        free(block);
    }
}

CALL(depth14, churn)
CALL(depth13, depth14)
CALL(depth12, depth13)
CALL(depth11, depth12)
CALL(depth10, depth11)
CALL(depth9, depth10)
CALL(depth8, depth9)
CALL(depth7, depth8)
CALL(depth6, depth7)
CALL(depth5, depth6)
CALL(depth4, depth5)
CALL(depth3, depth4)
CALL(depth2, depth3)

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    double start = now();
    depth2(argc > 1 ? atol(argv[1]) : 0);
    printf("loop %.6f\n", now() - start);
    return 0;
}
