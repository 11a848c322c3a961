// Trying what tracegist needs of this machine. Nothing is changed.
#pragma once

#include "base/error.h"
#include "profile/checkup.h"

void examine_machine(struct checkup *checkup);

/// Each system's own part of examine_machine.
void examine_system(struct checkup *checkup);

static inline void examine_add(struct checkup *checkup, const char *name, enum health health,
                               const char *detail, const char *remedy)
{
    ARRAY_PUSH(&checkup->findings,
               (struct finding){name, health, detail, health == HEALTH_WORKS ? NULL : remedy});
}

/// Adds `detail` if it works, and else the cause and the remedy that `err` gives.
void examine_add_probe(struct checkup *checkup, const char *name, bool works, const char *detail,
                       const struct error *err);
