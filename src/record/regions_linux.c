#include "record/regions.h"

#include <inttypes.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/number.h"
#include "record/proc.h"
#include "record/proc_text.h"

bool regions_list(struct memory_map *map)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    CLEANUP(array_deinit) struct index_list threads = {0};
    pid_t pid = (pid_t)map->pid;
    if (!proc_list_threads(pid, &threads)) {
        return false;
    }
    // A main thread that has left before the others shows no memory.
    for (size_t i = 0; i < threads.count && text.length == 0; i++) {
        if (!proc_read(pid, (pid_t)threads.items[i], "smaps", &text) && i + 1 == threads.count) {
            return false;
        }
    }
    proc_text_regions(buffer_str(&text), map);
    return true;
}

/// The stack pointer of a thread that is blocked, or 0. It is the last word but one.
static uint64_t stack_pointer(pid_t pid, pid_t tid, struct buffer *text)
{
    struct str words[2] = {STR(""), STR("")};
    proc_read(pid, tid, "syscall", text);
    for (struct str rest = str_trim(buffer_str(text)); rest.length > 0;) {
        words[0] = words[1];
        words[1] = str_take_word(&rest);
    }
    uint64_t address = 0;
    return number_parse_hex(words[0], &address) ? address : 0;
}

/// glibc keeps a thread's list of robust locks at the top of its stack. The kernel tells where
/// that is also while the thread runs, and where we may not attach.
static uint64_t thread_block(pid_t tid)
{
    void *head = NULL;
    size_t size = 0;
    return syscall(SYS_get_robust_list, tid, &head, &size) == 0 ? (uintptr_t)head : 0;
}

static uint64_t first_stack(const struct memory_map *map)
{
    for (size_t i = 0; i < map->regions.count; i++) {
        const struct region *region = &map->regions.items[i];
        if (region->name != NULL && strcmp(region->name, "[stack]") == 0) {
            return region->start;
        }
    }
    return 0;
}

size_t regions_find_stacks(struct memory_map *map)
{
    CLEANUP(array_deinit) struct index_list threads = {0};
    CLEANUP(buffer_deinit) struct buffer text = {0};
    pid_t pid = (pid_t)map->pid;
    proc_list_threads(pid, &threads);
    size_t unplaced = 0;
    for (size_t i = 0; i < threads.count; i++) {
        pid_t tid = (pid_t)threads.items[i];
        uint64_t address = tid == pid ? first_stack(map) : stack_pointer(pid, tid, &text);
        proc_read(pid, tid, "comm", &text);
        struct str name = str_trim(buffer_str(&text));
        unplaced += !regions_mark_stack(map, address, tid, name) &&
                    !regions_mark_stack(map, thread_block(tid), tid, name);
    }
    return unplaced;
}

void regions_locate_file(const struct memory_map *map, const struct region *region,
                         struct buffer *path)
{
    // These links reach a file that was deleted or replaced. The second takes root's powers.
    if (proc_read_link((pid_t)map->pid, "exe", path) && str_is(buffer_str(path), region->path)) {
        path->length = 0;
        buffer_printf(path, "/proc/%" PRId64 "/exe", map->pid);
        return;
    }
    path->length = 0;
    buffer_printf(path, "/proc/%" PRId64 "/map_files/%" PRIx64 "-%" PRIx64, map->pid, region->start,
                  region->end);
    if (access(buffer_text(path), R_OK) != 0) {
        path->length = 0;
        buffer_printf(path, "/proc/%" PRId64 "/root%s", map->pid, region->path);
    }
}
