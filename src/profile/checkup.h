// What `doctor` finds, as plain values.
#pragma once

#include "base/arena.h"
#include "base/array.h"

enum health { HEALTH_WORKS, HEALTH_LIMITED, HEALTH_UNAVAILABLE };

struct finding {
    const char *name; // Programs match it, so it never changes.
    enum health health;
    const char *detail;
    const char *remedy; // NULL if it works.
};

/// A zeroed checkup is empty. Its strings are literals, or live in `arena`.
struct checkup {
    const char *system;
    const char *cpu;
    int64_t cores;
    ARRAY(struct finding) findings;
    struct arena arena;
};

static inline void checkup_deinit(struct checkup *checkup)
{
    array_deinit(&checkup->findings);
    arena_deinit(&checkup->arena);
}
