// Which file's code lies at which address of a process.
#pragma once

#include <sys/types.h>

#include "record/cfi.h"
#include "symbol/symbolizer.h"

/// A file that some process has mapped. It is opened once, and stays open if it is then deleted.
struct binary {
    const char *path;
    uint32_t number; // From 1.
    bool is_open;    // False for code without a file, and for a file that could not be read.
    struct object object;
    struct cfi_table cfi;
    uint64_t identity;
};

/// It outlasts a run, so that the next need not read the files again. A zeroed set is empty.
struct binary_set {
    ARRAY(struct binary *) all;
    struct hash_index index;
    struct arena arena;
};

void binary_set_deinit(struct binary_set *set);

struct code_range {
    uint64_t start;
    uint64_t end;
    uint64_t slide; // An address, less this, is the link-time address.
    struct binary *binary;
};

/// In order and apart. A zeroed space is empty.
struct space {
    ARRAY_FIELDS(struct code_range);
};

/// Executable memory, as the kernel describes it.
struct code_mapping {
    uint64_t start;
    uint64_t end;
    uint64_t file_offset;
    uint64_t device;
    uint64_t inode;
    struct str path;
};

/// Replaces whatever lay at those addresses.
void space_map(struct space *space, struct binary_set *binaries, pid_t pid,
               struct code_mapping mapping);
/// The same for each executable line of a text like /proc/PID/maps.
void space_map_text(struct space *space, struct binary_set *binaries, pid_t pid, struct str text);
void space_copy(struct space *space, const struct space *from);
/// NULL if no code is known there.
const struct code_range *space_find(const struct space *space, uint64_t address);
