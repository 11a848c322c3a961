// Binary property lists, and the graphs of objects that NSKeyedArchiver stores in them.
//
// What is absent, or of another type than was asked for, is nil, and nil can be asked anything:
//
//     struct str name = keyed_text(keyed_field(keyed_field(run, "target"), "displayName"));
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/buffer.h"
#include "base/error.h"

/// Objects are read where they lie, when they are asked for. A zeroed archive holds nothing.
struct keyed_archive {
    struct buffer bytes;
    size_t offset_size;
    size_t reference_size;
    struct str offsets;
    const char *root;
    struct str objects;  // The references in `$objects`. Empty in a plain property list.
    uint64_t steps_left; // Objects are shared, so a walk can be far longer than the file.
    bool is_damaged;
    struct arena arena; // Text that was UTF-16.
};

/// Valid while its archive is, and stays in place. A zeroed value is nil.
struct keyed {
    struct keyed_archive *archive;
    const char *node;
};

struct keyed_list {
    ARRAY_FIELDS(struct keyed);
};

/// Takes over the content of `bytes`, also when it fails.
MUST_USE bool keyed_archive_init(struct keyed_archive *archive, struct buffer *bytes,
                                 struct error *err);
void keyed_archive_deinit(struct keyed_archive *archive);
/// Fails if some answer so far was nil only because the archive is damaged.
MUST_USE bool keyed_archive_check(const struct keyed_archive *archive, struct error *err);
/// The object whose fields are the archive's roots; of a plain property list, its root.
struct keyed keyed_archive_top(struct keyed_archive *archive);

/// A field of an object, or the value of a text key in a dictionary.
struct keyed keyed_field(struct keyed object, const char *name);
/// The value of an integer key in a dictionary.
struct keyed keyed_at(struct keyed dictionary, uint64_t key);
/// Replaces `out` with the items of an array or set, or the values of a dictionary.
void keyed_items(struct keyed collection, struct keyed_list *out);
/// Replaces the lists with the keys and values of a dictionary. They are equally long.
void keyed_entries(struct keyed dictionary, struct keyed_list *keys, struct keyed_list *values);
/// Replaces `out` with the fields `$0`, `$1`... that were encoded without a name.
void keyed_unnamed_fields(struct keyed object, struct keyed_list *out);

struct str keyed_text(struct keyed object);
/// Of data, or of a UUID.
struct str keyed_bytes(struct keyed object);
/// A boolean is 0 or 1.
uint64_t keyed_integer(struct keyed object, uint64_t otherwise);

static inline struct keyed keyed_item(const struct keyed_list *list, uint64_t index)
{
    return index < list->count ? list->items[index] : (struct keyed){0};
}
