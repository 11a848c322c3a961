// What `binary` says about a Mach-O or ELF file, as plain values. Strings are valid UTF-8, and
// empty where the file has nothing to say.
#pragma once

#include "base/warning.h"

struct binary_command {
    const char *name;
    const char *detail;
    uint64_t size;
};

/// A segment or a section.
struct binary_region {
    const char *segment; // Of a section: the one that holds it.
    const char *name;
    uint64_t address;
    uint64_t size;
    uint64_t file_offset;
    uint64_t file_size;
    const char *protection; // Such as "r-x".
    const char *max_protection;
};

struct binary_library {
    const char *path;
    const char *kind; // "required", "weak", "reexported", "lazy" or "upward".
    const char *version;
    const char *compatibility_version;
};

struct binary_import {
    const char *symbol;
    const char *library;
    const char *binding; // "lazy", "chained" or "immediate".
};

struct binary_texts {
    ARRAY_FIELDS(const char *);
};

struct binary_regions {
    ARRAY_FIELDS(struct binary_region);
};

/// What `--verify` read.
struct binary_census {
    uint64_t symbols;
    uint64_t units;
    uint64_t entries;
    uint64_t functions;
    uint64_t inlined_calls;
    uint64_t line_rows;
    uint32_t dwarf_versions; // Bit N is set for version N.
    uint64_t problem_count;  // Also those beyond the list.
    struct binary_texts problems;
};

struct binary_slice {
    const char *architecture;
    const char *type;
    const char *uuid;
    const char *platform;
    const char *install_name;
    const char *binding; // As for an import, or "none".
    const char *symbols; // "dwarf", "debug_map", "symbol_table" or "none".
    const char *debug_file;
    const char *debug_link;
    unsigned bits;
    bool is_big_endian;
    bool has_dwarf; // In the file itself.
    uint64_t offset;
    uint64_t size;
    uint64_t base_address;
    struct binary_texts flags;
    struct binary_texts run_paths;
    struct binary_texts object_files; // Of its debug map.
    ARRAY(struct binary_command) commands;
    struct binary_regions segments;
    struct binary_regions sections;
    ARRAY(struct binary_library) libraries;
    ARRAY(struct binary_import) imports;
    struct binary_census census;
};

/// A file that has the UUID that was asked for.
struct binary_match {
    const char *path;
    const char *member; // Its name in a zip.
    const char *architecture;
    const char *symbols;
};

/// A zeroed value can be released.
struct binary {
    const char *path;
    const char *format; // "Mach-O" or "ELF".
    bool is_fat;
    ARRAY(struct binary_slice) slices;
    const char *wanted_uuid;
    ARRAY(struct binary_match) matches;
    struct warning_list warnings;
    struct arena arena;
};

/// Returns a valid copy that lasts as long as `binary`.
const char *binary_text(struct binary *binary, struct str text);
void binary_deinit(struct binary *binary);
