#include "record/conditions.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "record/proc.h"

/// arm64 has no name for its model, only a number.
static void read_cpu_model(struct host_facts *facts)
{
    CLEANUP(buffer_deinit) struct buffer content = {0};
    proc_read_path("/proc/cpuinfo", &content);
    snprintf(facts->cpu_model, sizeof facts->cpu_model, MACHINE_NAME);
    for (struct str text = buffer_str(&content); text.length > 0;) {
        struct str value = str_take_until(&text, '\n');
        struct str key = str_trim(str_take_until(&value, ':'));
        if (str_is(key, "model name") || str_is(key, "CPU part")) {
            value = str_head(str_trim(value), 100);
            snprintf(facts->cpu_model, sizeof facts->cpu_model, "%s%.*s",
                     str_is(key, "CPU part") ? MACHINE_NAME " part " : "", (int)value.length,
                     value.chars);
            return;
        }
    }
}

struct host_facts host_facts_read(pid_t target)
{
    struct host_facts facts = {.core_count = sysconf(_SC_NPROCESSORS_ONLN)};
    cpu_set_t allowed;
    if (sched_getaffinity(target, sizeof allowed, &allowed) == 0) {
        facts.core_count = CPU_COUNT(&allowed);
    }
    double load = 0;
    facts.load_hundredths = getloadavg(&load, 1) == 1 ? (int64_t)(100 * load + 0.5) : 0;
    struct utsname system;
    if (uname(&system) == 0) {
        snprintf(facts.kernel, sizeof facts.kernel, "%s", system.release);
    }
    read_cpu_model(&facts);
    return facts;
}

void conditions_put(struct recording *recording, const struct host_facts *host, const char *sampler,
                    bool is_attached)
{
    const char *texts[] = {recording_process(recording, recording->target)->path,
                           sampler,
                           ("tracegist " TRACEGIST_VERSION),
                           "Linux",
                           host->kernel,
                           host->cpu_model};
    struct buffer *out = recording_out(recording);
    size_t start = tgist_begin(out, TGIST_CONDITIONS);
    tgist_number(out, TGIST_HAS_WAITS | (is_attached ? TGIST_ATTACHED : 0));
    tgist_number(out, (uint64_t)recording->period_ns);
    tgist_number(out, (uint64_t)recording->target);
    tgist_number(out, (uint64_t)host->core_count);
    tgist_number(out, (uint64_t)host->load_hundredths);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        tgist_text(out, str_from(texts[i]));
    }
    tgist_end(out, start);
    recording->has_new_target = false;
}
