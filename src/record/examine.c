#include "record/examine.h"

#include <unistd.h>

#include "os/host.h"
#include "record/instruments.h"
#include "record/regions.h"
#include "record/usage.h"

void examine_add_probe(struct checkup *checkup, const char *name, bool works, const char *detail,
                       const struct error *err)
{
    if (works) {
        examine_add(checkup, name, HEALTH_WORKS, detail, NULL);
        return;
    }
    // A message is a cause, then a remedy.
    struct str message = str_from(err->message);
    size_t end = SMALLER(str_find(message, STR("; ")), str_find(message, STR(". ")));
    examine_add(checkup, name, HEALTH_UNAVAILABLE,
                arena_copy(&checkup->arena, str_head(message, end)),
                end == STR_NOT_FOUND ? "mend that, and run `tracegist doctor` again"
                                     : arena_copy(&checkup->arena, str_skip(message, end + 2)));
}

static void examine_xctrace(struct checkup *checkup)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    struct error err;
    bool works = instruments_probe(&text, &err);
    struct str version = buffer_str(&text);
    examine_add_probe(checkup, "xctrace", works,
                      arena_copy(&checkup->arena, str_take_until(&version, '\n')), &err);
}

static void examine_live_views(struct checkup *checkup)
{
    static const char remedy[] = "run outside the sandbox; on Linux, mount /proc, and use a kernel "
                                 "with CONFIG_TASK_IO_ACCOUNTING and CONFIG_PROC_PAGE_MONITOR";
    struct usage usage;
    int64_t counters[COUNTER_COUNT];
    if (!usage_read(getpid(), &usage)) {
        examine_add(checkup, "gauges", HEALTH_UNAVAILABLE, "no process can be read", remedy);
    } else if (usage.counters[COUNTER_READ] < 0 || !usage_read_network(getpid(), counters)) {
        examine_add(checkup, "gauges", HEALTH_LIMITED, "the disk or the network is not counted",
                    remedy);
    } else {
        examine_add(checkup, "gauges", HEALTH_WORKS,
                    arena_printf(&checkup->arena, "network figures cover %s", usage_network_scope),
                    NULL);
    }
    CLEANUP(memory_map_deinit) struct memory_map map = {0};
    struct error ignored;
    bool works = regions_read(getpid(), &map, &ignored);
    examine_add(checkup, "vmmap", works ? HEALTH_WORKS : HEALTH_UNAVAILABLE,
                works ? "regions can be listed" : "regions cannot be listed", remedy);
}

void examine_machine(struct checkup *checkup)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    host_append_system(&text);
    checkup->system = arena_copy(&checkup->arena, buffer_str(&text));
    text.length = 0;
    host_append_cpu(&text);
    checkup->cpu = arena_copy(&checkup->arena, buffer_str(&text));
    checkup->cores = host_core_count(0);
    examine_system(checkup);
    examine_live_views(checkup);
    examine_xctrace(checkup);
}
