// What a bundle knows about the memory of each process of a run.
#pragma once

#include "format/bundle/image_map.h"
#include "format/bundle/old_symbols.h"
#include "format/bundle/run.h"
#include "format/bundle/symbol_library.h"

struct address_space {
    struct image_map images;
    struct old_symbols old_symbols;
};

/// Set `run` and `library`; the rest is read as it is needed.
struct address_spaces {
    struct bundle_run *run;
    struct symbol_library *library;
    bool is_prepared;
    struct image_map kernel;
    struct key_table pids;
    ARRAY(struct address_space) of_pid;
    size_t image_count;

    struct str cache_uuid;          // The shared cache that was used last...
    struct key_table cache_offsets; // ...where its images lie...
    struct keyed_list cache_images; // ...and the signature of each.
};

void address_spaces_deinit(struct address_spaces *spaces);
/// Gives an index into `of_pid`.
MUST_USE bool address_spaces_find(struct address_spaces *spaces, int64_t pid, uint32_t *index,
                                  struct error *err);
