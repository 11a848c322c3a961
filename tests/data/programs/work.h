// Two levels of inlining, from a header.
#pragma once

extern volatile int sink;

static inline __attribute__((always_inline)) int scramble(int value)
{
    sink = value * 31;
    return sink ^ 7;
}

static inline __attribute__((always_inline)) int blend(int value)
{
    sink = scramble(value) + 1;
    return sink;
}

int crunch(int count);
int measure(int count);
