// Our own samplers are Linux's. A Mac records with xctrace.
#include "record/record.h"

static bool refuse(struct error *err)
{
    return error_set(
        err, ERROR_SYSTEM,
        "the perf and timer samplers run only on Linux; on macOS, record with xctrace");
}

struct recorder *recorder_create(const char *path, struct error *err)
{
    (void)path;
    refuse(err);
    return NULL;
}

bool recorder_run(struct recorder *recorder, const struct record_options *options,
                  struct record_result *result, struct error *err)
{
    (void)recorder;
    (void)options;
    (void)result;
    return refuse(err);
}

bool recorder_finish(struct recorder *recorder, struct error *err)
{
    (void)recorder;
    return refuse(err);
}

void recorder_release(struct recorder **recorder)
{
    *recorder = NULL;
}

bool record_probe(enum sampler sampler, struct error *err)
{
    (void)sampler;
    return refuse(err);
}

bool record_probe_kernel(void)
{
    return false;
}
