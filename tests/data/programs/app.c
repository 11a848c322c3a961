// The program whose addresses the tests name. It includes nothing, so it builds without an SDK.
#include "work.h"

int puts(const char *text);

volatile int sink;

static inline __attribute__((always_inline)) void prepare(int count)
{
    crunch(count);
}

static __attribute__((noinline)) int announce(int count)
{
    puts("working");
    return blend(count);
}

int main(int count, char **words)
{
    prepare(count);
    sink = announce(count) + (words != 0);
    return measure(count) + 1;
}
