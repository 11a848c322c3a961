// Where the binaries of one process lie in its memory.
#pragma once

#include "profile/builder.h"

enum { UUID_BYTES = 16, UUID_TEXT_SIZE = 37 };

struct loaded_image {
    char uuid[UUID_TEXT_SIZE];
    struct str path; // Borrowed.
    uint32_t cpu_type;
    uint32_t cpu_subtype;
    uint64_t load_address;
    image_id id; // 0 until it is in the profile.
};

struct address_range {
    uint64_t start;
    uint64_t size;
};

/// A segment with code.
struct code_range {
    struct address_range range;
    struct str segment; // Borrowed.
    size_t image;
};

/// A zeroed map is empty.
struct image_map {
    ARRAY(struct loaded_image) images;
    ARRAY(struct code_range) ranges;
};

/// What the end of a process's signature says about the shared cache of system libraries.
struct shared_cache {
    struct str uuid;
    uint64_t base;
};

void image_map_deinit(struct image_map *map);
/// Adds the images that a symbolicator's signature lists, moved by `slide`. It borrows the
/// signature, which may be empty. Gives false if that has an unknown layout.
MUST_USE bool image_map_add_signature(struct image_map *map, struct str signature, uint64_t slide,
                                      struct shared_cache *cache);
void image_map_sort(struct image_map *map);
/// Gives NULL if no image is there. Sets `*is_contested` if another was there at another time.
const struct code_range *image_map_find(const struct image_map *map, uint64_t address,
                                        bool *is_contested);

/// `uuid` has UUID_BYTES.
void image_set_uuid(struct loaded_image *image, struct str uuid);
/// An image without a path is named after its UUID.
image_id image_intern(struct loaded_image *image, struct profile *profile);

/// These two serve any array whose items begin with a struct address_range.
int address_range_compare(const void *a, const void *b);
/// Gives the last item that starts at or below `address`, if it reaches that far, or NULL.
const void *address_range_find(const void *items, size_t count, size_t item_size, uint64_t address);
