#include "record/regions.h"

#include <inttypes.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/number.h"
#include "record/proc.h"

/// glibc reserves this much, at a multiple of it, for each further arena of malloc.
#define ARENA_BYTES (UINT64_C(64) << 20)

static enum region_kind kind_of(struct str name, bool is_shared)
{
    static const char *const shared[] = {"/dev/shm/", "/dev/zero",   "/SYSV",
                                         "/memfd:",   "[anon_shmem", NULL};
    if (is_shared && str_starts_with_any(name, shared)) {
        return REGION_SHARED_MEMORY;
    }
    if (name.length == 0 || str_starts_with(name, "[anon:") || str_starts_with(name, "/memfd:")) {
        return REGION_ANONYMOUS;
    }
    if (str_is(name, "[heap]") || str_is(name, "[stack]")) {
        return str_is(name, "[heap]") ? REGION_HEAP : REGION_STACK;
    }
    return name.chars[0] == '/' ? REGION_FILE : REGION_SYSTEM;
}

/// Reads "START-END rwxp OFFSET DEVICE INODE NAME", less its first word.
static void add_region(struct memory_map *map, struct str range, struct str line)
{
    struct region region = {0};
    struct str protection = str_take_word(&line);
    if (!number_parse_hex(str_take_until(&range, '-'), &region.start) ||
        !number_parse_hex(range, &region.end) || protection.length != 4 ||
        !number_parse_hex(str_take_word(&line), &region.file_offset)) {
        return;
    }
    str_take_word(&line);
    str_take_word(&line);
    struct str name = str_trim(line);
    memcpy(region.protection, protection.chars, 3);
    region.kind = kind_of(name, protection.chars[3] == 's');
    *(region.kind == REGION_FILE ? &region.path : &region.name) =
        name.length == 0 ? NULL : arena_copy(&map->arena, name);
    ARRAY_PUSH(&map->regions, region);
}

static void add_size(struct region *region, struct str key, struct str line)
{
    static const struct {
        const char *key;
        enum region_size size;
    } parts[] = {{"Rss:", SIZE_RESIDENT},
                 {"Private_Hugetlb:", SIZE_RESIDENT},
                 {"Shared_Hugetlb:", SIZE_RESIDENT},
                 {"Private_Dirty:", SIZE_DIRTY},
                 {"Shared_Dirty:", SIZE_DIRTY},
                 {"Shared_Clean:", SIZE_SHARED},
                 {"Shared_Dirty:", SIZE_SHARED},
                 {"Shared_Hugetlb:", SIZE_SHARED},
                 {"Swap:", SIZE_SWAPPED}};
    struct str amount = str_take_word(&line);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        int64_t bytes = 0;
        if (str_is(key, parts[i].key) && number_parse_scaled(amount, 1024, &bytes)) {
            region->bytes[parts[i].size] += bytes;
        }
    }
}

static void mark_arenas(struct memory_map *map)
{
    for (size_t i = 0; i + 1 < map->regions.count; i++) {
        struct region *used = &map->regions.items[i];
        const struct region *spare = used + 1;
        if (used->kind == REGION_ANONYMOUS && used->start % ARENA_BYTES == 0 &&
            strcmp(used->protection, "rw-") == 0 && strcmp(spare->protection, "---") == 0 &&
            spare->start == used->end && spare->end % ARENA_BYTES == 0) {
            used->kind = REGION_HEAP;
            used->name = "malloc arena";
        }
    }
}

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
    for (struct str rest = buffer_str(&text); rest.length > 0;) {
        struct str line = str_take_until(&rest, '\n');
        struct str first = str_take_word(&line);
        if (!str_ends_with(first, ":")) {
            add_region(map, first, line);
        } else if (map->regions.count > 0) {
            add_size(&ARRAY_LAST(&map->regions), first, line);
        }
    }
    mark_arenas(map);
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
