// One Mach-O or ELF image: its header, segments, sections and libraries. Opening one reads no
// symbols and no debug information. Every string lives as long as the object.
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/cursor.h"
#include "os/mapping.h"
#include "symbol/build_id.h"

enum object_format { OBJECT_MACHO, OBJECT_ELF };

enum protection { PROTECTION_READ = 1, PROTECTION_WRITE = 2, PROTECTION_EXECUTE = 4 };

/// One architecture of a fat file. Any other file has one slice.
struct slice {
    const char *architecture; // As Apple spells it: "arm64", "x86_64". Else "unknown".
    uint64_t offset;
    uint64_t size;
};

struct slice_list {
    ARRAY_FIELDS(struct slice);
};

/// A Mach-O segment, or any ELF program header.
struct segment {
    struct str name; // For ELF, the kind: "LOAD", "GNU_EH_FRAME".
    bool is_loaded;
    uint64_t address;
    uint64_t size;
    uint64_t file_offset;
    uint64_t file_size;
    uint64_t alignment; // ELF only.
    uint8_t protection;
    uint8_t max_protection;
};

struct section {
    struct str name;
    struct str segment_name; // Mach-O only.
    uint64_t address;
    uint64_t size;
    uint64_t file_offset;
    uint64_t flags;
    uint32_t kind;       // ELF's sh_type; the low byte of Mach-O's flags.
    uint32_t link;       // ELF's sh_link; Mach-O's reserved1.
    uint64_t entry_size; // ELF's sh_entsize; Mach-O's reserved2.
    bool is_code;
    bool is_compressed;
    bool has_bytes;      // False for .bss, and for the code sections of a debug file.
    struct str inflated; // Private.
};

struct load_command {
    uint32_t kind;
    size_t offset;   // In the slice.
    struct str body; // What follows the kind and the size.
};

struct library {
    struct str path;
    uint32_t command; // The kind of the load command that names it; 0 for ELF.
    uint32_t current_version;
    uint32_t compatibility_version;
};

/// A zeroed object can be released, and an object may be moved.
struct object {
    const char *path;
    struct slice_list slices; // Of the whole file.
    size_t slice;             // Which of them this is.
    bool is_fat;
    struct str bytes; // Of the slice.

    enum object_format format;
    bool is_64_bit;
    bool is_big_endian;
    bool is_relocatable; // A compiler's output, not yet linked.
    bool is_cut_off;     // Its headers describe more bytes than it has.
    const char *architecture;
    uint32_t cpu_type; // ELF's e_machine.
    uint32_t cpu_subtype;
    uint32_t file_type; // MH_EXECUTE, ET_DYN and so on.
    uint32_t flags;
    struct build_id id;
    /// The link-time address of the header. A process's load address, less this, is the slide.
    uint64_t base_address;
    uint64_t entry_address; // ELF only.

    ARRAY(struct segment) segments;
    ARRAY(struct section) sections;      // For ELF, by section number, so entry 0 is empty.
    ARRAY(struct load_command) commands; // Mach-O only.
    ARRAY(struct library) libraries;
    ARRAY(struct str) run_paths;
    struct str install_name; // ELF's soname.

    struct mapping mapping;
    struct arena arena;
};

/// True if `head`, the first eight bytes or more, starts a Mach-O, fat or ELF file.
bool object_detect(struct str head);
/// Opens one slice. Open slice 0 to learn `slices`. Errors do not repeat the path. After a
/// failure, the object must still be released.
MUST_USE bool object_init(struct object *object, const char *path, size_t slice, struct error *err);
/// The same for a file in memory, which is borrowed. `name` becomes the path.
MUST_USE bool object_init_bytes(struct object *object, const char *name, struct str bytes,
                                size_t slice, struct error *err);
void object_deinit(struct object *object);

/// ELF's names find Mach-O's sections too: ".debug_str_offsets" finds "__debug_str_offs". Gives
/// NULL if there is none.
const struct section *object_find_section(const struct object *object, const char *name);
/// The content of a section, inflated if need be. It is empty for NULL, and without `has_bytes`.
MUST_USE bool object_read_section(struct object *object, const struct section *section,
                                  struct str *bytes, struct error *err);
/// The content of the named section; empty if it is absent or damaged.
struct str object_section_bytes(struct object *object, const char *name);
/// The first load command of this kind, or NULL.
const struct load_command *object_find_command(const struct object *object, uint32_t kind);
/// The loaded segment that holds a link-time address, or NULL.
const struct segment *object_segment_at(const struct object *object, uint64_t address);
/// Turns an offset in the file, as /proc/PID/maps gives, into a link-time address.
MUST_USE bool object_address_of_offset(const struct object *object, uint64_t file_offset,
                                       uint64_t *address);
bool object_has_dwarf(const struct object *object);

/// Reads `bytes` in the object's byte order.
static inline struct cursor object_cursor(const struct object *object, struct str bytes)
{
    return (struct cursor){.bytes = bytes, .is_big_endian = object->is_big_endian};
}

/// Reads a part of the slice. The cursor starts failed if the part is not there.
static inline struct cursor object_cursor_at(const struct object *object, uint64_t offset,
                                             uint64_t size)
{
    struct cursor all = object_cursor(object, object->bytes);
    cursor_seek(&all, offset);
    return cursor_take(&all, size);
}

/// Reads a field that is as wide as the object's addresses.
static inline uint64_t object_read_word(const struct object *object, struct cursor *in)
{
    return object->is_64_bit ? cursor_u64(in) : cursor_u32(in);
}

/// The text at `offset` of a string table; empty if it is not there.
static inline struct str object_string_at(struct str table, uint64_t offset)
{
    struct cursor in = {.bytes = table};
    cursor_seek(&in, offset);
    return cursor_string(&in);
}
