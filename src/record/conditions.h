// The conditions of a run, as the file keeps them.
#pragma once

#include "record/recording.h"

struct host_facts {
    int64_t core_count; // Of those that the target may use.
    int64_t load_hundredths;
    char kernel[80];
    char cpu_model[128];
};

struct host_facts host_facts_read(pid_t target);
void conditions_put(struct recording *recording, const struct host_facts *host, const char *sampler,
                    bool is_attached);
