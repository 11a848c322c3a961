#include "work.h"

int unused(int count)
{
    return blend(count) * blend(count + 2);
}

int crunch(int count)
{
    int total = 0;
    for (int i = 0; i < count; i++) {
        total += blend(i);
    }
    return total;
}
