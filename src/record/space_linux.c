#include "record/space.h"

#include <elf.h>
#include <inttypes.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "base/buffer.h"
#include "base/number.h"

void binary_set_deinit(struct binary_set *set)
{
    for (size_t i = 0; i < set->all.count; i++) {
        cfi_table_deinit(&set->all.items[i]->cfi);
        object_deinit(&set->all.items[i]->object);
    }
    array_deinit(&set->all);
    hash_index_deinit(&set->index);
    arena_deinit(&set->arena);
}

/// Every process of one kernel and word size has the same vDSO, so ours stands in for theirs.
static struct str own_vdso(void)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    return header == NULL ? STR("")
                          : (struct str){(const char *)header,
                                         header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr)};
}

/// Finds a path at which we can open the mapped file. It may have been deleted or replaced, or lie
/// in another mount namespace.
static bool locate(pid_t pid, const struct code_mapping *mapping, struct buffer *path,
                   struct stat *status)
{
    for (int attempt = 0; attempt < 4; attempt++) {
        path->length = 0;
        if (attempt == 1) {
            buffer_printf(path, "/proc/%d/root", pid);
        }
        if (attempt == 2) {
            buffer_printf(path, "/proc/%d/exe", pid);
        } else if (attempt == 3) {
            buffer_printf(path, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, mapping->start,
                          mapping->end);
        } else {
            buffer_append(path, mapping->path);
        }
        if (stat(buffer_text(path), status) == 0 && status->st_ino == mapping->inode) {
            return true;
        }
    }
    return false;
}

static void open_binary(struct binary *binary, const char *path)
{
    struct error ignored;
    struct object *object = &binary->object;
    binary->is_open = strcmp(binary->path, "[vdso]") == 0
                          ? object_init_bytes(object, binary->path, own_vdso(), 0, &ignored)
                          : path != NULL && object_init(object, path, 0, &ignored);
    if (binary->is_open && strcmp(object->architecture, MACHINE_NAME) == 0) {
        cfi_table_init(&binary->cfi, object->bytes, object_section_bytes(object, ".debug_frame"));
    }
}

static struct binary *find_binary(struct binary_set *set, pid_t pid, struct code_mapping mapping)
{
    bool is_deleted = str_take_suffix(&mapping.path, " (deleted)");
    if (mapping.inode == 0 && !str_is(mapping.path, "[vdso]")) {
        mapping.path = STR("(generated code)");
    }
    CLEANUP(buffer_deinit) struct buffer path = {0};
    struct stat status = {0};
    bool is_found = mapping.inode != 0 && locate(pid, &mapping, &path, &status);
    // Some layered file systems give a mapping another inode number than its file.
    if (!is_found && !is_deleted && mapping.inode != 0) {
        path.length = 0;
        buffer_append(&path, mapping.path);
        is_found = stat(buffer_text(&path), &status) == 0 && status.st_dev != mapping.device;
    }
    uint64_t identity =
        hash_mix(hash_bytes(mapping.path.chars, mapping.path.length), mapping.inode);
    if (is_found) {
        identity = hash_mix(hash_mix(identity, (uint64_t)status.st_mtim.tv_sec),
                            (uint64_t)status.st_mtim.tv_nsec ^ (uint64_t)status.st_size << 30);
    }
    struct hash_probe probe = hash_index_probe(&set->index, identity);
    for (uint32_t i = 0; hash_index_next(&set->index, &probe, &i);) {
        if (set->all.items[i]->identity == identity) {
            return set->all.items[i];
        }
    }
    hash_index_insert(&set->index, probe, set->all.count);
    struct binary *binary = arena_allocate(&set->arena, 1, sizeof *binary);
    ARRAY_PUSH(&set->all, binary); // NOLINT(bugprone-sizeof-expression): the items are pointers.
    binary->path = arena_copy(&set->arena, mapping.path);
    binary->number = (uint32_t)set->all.count;
    binary->identity = identity;
    open_binary(binary, is_found ? arena_copy(&set->arena, buffer_str(&path)) : NULL);
    return binary;
}

/// A mapping starts at a page boundary, which can lie in the segment before the code.
static uint64_t find_slide(const struct binary *binary, const struct code_mapping *mapping)
{
    for (size_t i = 0; binary->is_open && i < binary->object.segments.count; i++) {
        const struct segment *segment = &binary->object.segments.items[i];
        if (segment->is_loaded && (segment->protection & PROTECTION_EXECUTE) != 0 &&
            segment->file_offset < mapping->file_offset + (mapping->end - mapping->start) &&
            mapping->file_offset < segment->file_offset + segment->file_size) {
            return mapping->start - mapping->file_offset + segment->file_offset - segment->address;
        }
    }
    return mapping->inode == 0 ? 0 : mapping->start - mapping->file_offset;
}

/// The index of the first range that ends after `address`.
static size_t search(const struct space *space, uint64_t address)
{
    size_t low = 0;
    for (size_t high = space->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (space->items[middle].end <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

const struct code_range *space_find(const struct space *space, uint64_t address)
{
    size_t index = search(space, address);
    return index < space->count && space->items[index].start <= address ? &space->items[index]
                                                                        : NULL;
}

static void insert(struct space *space, struct code_range range)
{
    size_t first = search(space, range.start);
    size_t after = first;
    while (after < space->count && space->items[after].start < range.end) {
        after++;
    }
    struct code_range pieces[3];
    size_t count = 0;
    if (first < after && space->items[first].start < range.start) {
        pieces[count] = space->items[first];
        pieces[count++].end = range.start;
    }
    pieces[count++] = range;
    if (first < after && space->items[after - 1].end > range.end) {
        pieces[count] = space->items[after - 1];
        pieces[count++].start = range.end;
    }
    ARRAY_RESERVE(space, space->count + count);
    memmove(space->items + first + count, space->items + after,
            (space->count - after) * sizeof range);
    memcpy(space->items + first, pieces, count * sizeof range);
    space->count = space->count - (after - first) + count;
}

void space_map(struct space *space, struct binary_set *binaries, pid_t pid,
               struct code_mapping mapping)
{
    if (mapping.start < mapping.end) {
        struct binary *binary = find_binary(binaries, pid, mapping);
        insert(space, (struct code_range){mapping.start, mapping.end, find_slide(binary, &mapping),
                                          binary});
    }
}

void space_map_text(struct space *space, struct binary_set *binaries, pid_t pid, struct str text)
{
    while (text.length > 0) {
        struct str line = str_take_until(&text, '\n');
        struct str addresses = str_take_word(&line);
        struct str permissions = str_take_word(&line);
        struct str offset = str_take_word(&line);
        struct str device = str_take_word(&line);
        struct str inode = str_take_word(&line);
        struct code_mapping mapping = {.path = str_trim(line)};
        uint64_t major = 0;
        uint64_t minor = 0;
        if (str_contains(permissions, "x") &&
            number_parse_hex(str_take_until(&addresses, '-'), &mapping.start) &&
            number_parse_hex(addresses, &mapping.end) &&
            number_parse_hex(offset, &mapping.file_offset) &&
            number_parse_hex(str_take_until(&device, ':'), &major) &&
            number_parse_hex(device, &minor) && number_parse_decimal(inode, &mapping.inode)) {
            mapping.device = makedev((unsigned)major, (unsigned)minor);
            space_map(space, binaries, pid, mapping);
        }
    }
}

void space_copy(struct space *space, const struct space *from)
{
    space->count = 0;
    for (size_t i = 0; i < from->count; i++) {
        ARRAY_PUSH(space, from->items[i]);
    }
}
