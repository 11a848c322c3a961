#include "record/examine.h"

#include <unistd.h>

#include "os/file.h"
#include "record/allocs_layout.h"
#include "record/launch.h"
#include "record/proc.h"
#include "record/record.h"
#include "record/regions.h"
#include "symbol/places.h"

/// A setting of one digit, or '0' if the kernel has none.
static char read_setting(const char *path)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    return (char)(proc_read_path(path, &text) && text.length > 0 ? text.chars[0] : '0');
}

static void examine_attaching(struct checkup *checkup, bool has_perf)
{
    char scope = read_setting("/proc/sys/kernel/yama/ptrace_scope");
    if (!has_perf) {
        examine_add(checkup, "attach", HEALTH_UNAVAILABLE, "record --pid needs the perf sampler",
                    "mend perf_sampler, or start the program with `tracegist record --`");
    } else if (scope == '3' || (scope != '0' && geteuid() != 0)) {
        examine_add(checkup, "attach", HEALTH_LIMITED,
                    arena_printf(&checkup->arena,
                                 "kernel.yama.ptrace_scope is %c, so record --pid cannot read the "
                                 "stacks of waiting threads",
                                 scope),
                    scope == '3' ? "set kernel.yama.ptrace_scope=0 in /etc/sysctl.d, and restart"
                                 : "run as root, or `sudo sysctl kernel.yama.ptrace_scope=0`");
    } else {
        examine_add(checkup, "attach", HEALTH_WORKS, "record --pid takes your own processes", NULL);
    }
}

static void examine_samplers(struct checkup *checkup)
{
    struct error err;
    bool has_perf = record_probe(SAMPLER_PERF, &err);
    examine_add_probe(checkup, "perf_sampler", has_perf, "record uses it", &err);
    bool has_kernel = has_perf && record_probe_kernel();
    examine_add(checkup, "kernel_samples", has_kernel ? HEALTH_WORKS : HEALTH_UNAVAILABLE,
                has_kernel ? "time in the kernel is charged to its callers"
                           : "perf cannot sample in the kernel",
                has_perf ? "run as root, or `sudo sysctl kernel.perf_event_paranoid=1`"
                         : "mend perf_sampler first");
    examine_add_probe(checkup, "timer_sampler", record_probe(SAMPLER_TIMER, &err),
                      has_perf ? "its preloaded library is there, for --sampler timer"
                               : "record uses it, from a preloaded library",
                      &err);
    examine_attaching(checkup, has_perf);
}

static void examine_tracer(struct checkup *checkup)
{
    CLEANUP(buffer_deinit) struct buffer path = {0};
    struct error err;
    examine_add_probe(checkup, "allocs_tracer", launch_find_library(ALLOCS_LIBRARY, &path, &err),
                      "its preloaded library is there, for record --allocs", &err);
}

/// The C library stands for all of the system's.
static void examine_debug_files(struct checkup *checkup)
{
    CLEANUP(memory_map_deinit) struct memory_map map = {0};
    CLEANUP(path_list_deinit) struct path_list places = {0};
    struct error ignored;
    (void)!regions_read(getpid(), &map, &ignored);
    for (size_t i = 0; i < map.images.count; i++) {
        const struct mapped_image *image = &map.images.items[i];
        struct build_id id;
        if (str_starts_with_any(str_base_name(str_from(image->path)),
                                (const char *const[]){"libc.", "libc-", "ld-musl", NULL}) &&
            image->id != NULL && build_id_parse(str_from(image->id), &id)) {
            places_of_build_id(&id, &places);
        }
    }
    struct str folder = str_from(places.paths.count > 0 ? places.paths.items[0] : "its folder");
    bool is_there = places.paths.count > 0 && file_kind_of(folder.chars) == FILE_REGULAR;
    folder = str_head(folder, str_find_last(folder, STR("/.build-id/")));
    examine_add(checkup, "debug_files", is_there ? HEALTH_WORKS : HEALTH_LIMITED,
                arena_printf(&checkup->arena, "the C library has %s debug file in %.*s",
                             is_there ? "a" : "no", STR_ARGS(folder)),
                "to name its inner functions, install it (libc6-dbg on Debian), or set "
                "TRACEGIST_DEBUG_FOLDER");
}

void examine_system(struct checkup *checkup)
{
    examine_samplers(checkup);
    examine_tracer(checkup);
    examine_debug_files(checkup);
}
