// Three functions that compute. The argument scales the work of `layout`, in percent.
#include <stdint.h>
#include <stdlib.h>

static volatile uint64_t result;

#define PHASE(name, multiplier)                                                                    \
    static __attribute__((noinline)) void name(long rounds)                                        \
    {                                                                                              \
        uint64_t value = result;                                                                   \
        for (long i = 0; i < rounds; i++) {                                                        \
            value = (value ^ value >> 7) * (multiplier) + 1;                                       \
        }                                                                                          \
        result = value;                                                                            \
    }

PHASE(parse, 1000003)
PHASE(layout, 1000033)
PHASE(draw, 1000037)

int main(int argc, char **argv)
{
    long percent = argc > 1 ? strtol(argv[1], NULL, 10) : 100;
    for (int round = 0; round < 10; round++) {
        parse(4000000);
        layout(30000 * percent);
        draw(2000000);
    }
    return 0;
}
