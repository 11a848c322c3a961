// Has 500 MB at its peak, and then 200 MB, which an inlined call allocated.
#include <stdlib.h>
#include <time.h>

static void *volatile blocks[2];

static inline __attribute__((always_inline)) void keep(void)
{
    blocks[0] = malloc(200000000);
}

int main(void)
{
    keep();
    blocks[1] = malloc(300000000);
    free(blocks[1]);
    while (clock() < CLOCKS_PER_SEC / 5) {
    }
    return 0;
}
