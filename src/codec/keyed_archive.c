// Uses only what libplist 2.2 and the versions after it have in common.
#include "codec/keyed_archive.h"

#include <plist/plist.h>

#include "base/memory.h"
#include "base/number.h"
#include "codec/plist_cost.h"

enum { STEPS_PER_BYTE = 64 };

static bool is_type(struct keyed object, plist_type type)
{
    return object.node != NULL && plist_get_node_type(object.node) == type;
}

static bool spend(struct keyed_archive *archive, uint64_t steps)
{
    archive->steps_left -= SMALLER(steps, archive->steps_left);
    return archive->steps_left > 0;
}

static struct keyed resolve(struct keyed_archive *archive, plist_t node)
{
    struct keyed object = {archive, node};
    if (is_type(object, PLIST_UID)) {
        uint64_t index = 0;
        plist_get_uid_val(node, &index);
        object.node =
            index == 0 || index >= archive->objects.count ? NULL : archive->objects.items[index];
    }
    return object;
}

static struct keyed own_field(struct keyed object, const char *name)
{
    if (!is_type(object, PLIST_DICT) || !spend(object.archive, plist_dict_get_size(object.node))) {
        return (struct keyed){0};
    }
    return resolve(object.archive, plist_dict_get_item(object.node, name));
}

/// Indexing an array takes linear time in libplist, so each is walked once.
static void list_array(struct keyed array, struct keyed_list *out)
{
    out->count = 0;
    if (!is_type(array, PLIST_ARRAY) || !spend(array.archive, plist_array_get_size(array.node))) {
        return;
    }
    CLEANUP(memory_release) plist_array_iter iterator = NULL;
    plist_array_new_iter(array.node, &iterator);
    for (uint32_t left = plist_array_get_size(array.node); left > 0; left--) {
        plist_t item = NULL;
        plist_array_next_item(array.node, iterator, &item);
        ARRAY_PUSH(out, resolve(array.archive, item));
    }
}

bool keyed_archive_init(struct keyed_archive *archive, struct str bytes, struct error *err)
{
    *archive = (struct keyed_archive){.steps_left = STEPS_PER_BYTE * bytes.length};
    if (!plist_cost_check(bytes, err)) {
        return false;
    }
    if (bytes.length <= UINT32_MAX) {
        plist_from_bin(bytes.chars, (uint32_t)bytes.length, &archive->root);
    }
    if (archive->root == NULL) {
        return error_set(err, ERROR_INPUT, "the property list is damaged");
    }
    CLEANUP(array_deinit) struct keyed_list objects = {0};
    list_array(own_field((struct keyed){archive, archive->root}, "$objects"), &objects);
    for (size_t i = 0; i < objects.count; i++) {
        ARRAY_PUSH(&archive->objects, objects.items[i].node);
    }
    return true;
}

void keyed_archive_deinit(struct keyed_archive *archive)
{
    if (archive->root != NULL) {
        plist_free(archive->root);
    }
    array_deinit(&archive->objects);
    *archive = (struct keyed_archive){0};
}

bool keyed_archive_check(const struct keyed_archive *archive, struct error *err)
{
    return archive->root == NULL || archive->steps_left > 0 ||
           error_set(err, ERROR_INPUT,
                     "its objects refer to each other past the limit, so it is damaged");
}

struct keyed keyed_archive_top(struct keyed_archive *archive)
{
    struct keyed root = {archive, archive->root};
    return archive->objects.count == 0 ? root : own_field(root, "$top");
}

void keyed_items(struct keyed collection, struct keyed_list *out)
{
    list_array(is_type(collection, PLIST_DICT) ? own_field(collection, "NS.objects") : collection,
               out);
}

void keyed_entries(struct keyed dictionary, struct keyed_list *keys, struct keyed_list *values)
{
    list_array(own_field(dictionary, "NS.keys"), keys);
    list_array(own_field(dictionary, "NS.objects"), values);
    keys->count = values->count = SMALLER(keys->count, values->count);
}

/// Looks for the text `name` or, if that is NULL, for `number`.
static struct keyed look_up(struct keyed dictionary, const char *name, uint64_t number)
{
    CLEANUP(array_deinit) struct keyed_list keys = {0};
    CLEANUP(array_deinit) struct keyed_list values = {0};
    keyed_entries(dictionary, &keys, &values);
    for (size_t i = 0; i < keys.count; i++) {
        if (name != NULL ? str_is(keyed_text(keys.items[i]), name)
                         : keyed_integer(keys.items[i], ~number) == number) {
            return values.items[i];
        }
    }
    return (struct keyed){0};
}

struct keyed keyed_field(struct keyed object, const char *name)
{
    struct keyed field = own_field(object, name);
    return field.node != NULL ? field : look_up(object, name, 0);
}

struct keyed keyed_at(struct keyed dictionary, uint64_t key)
{
    return look_up(dictionary, NULL, key);
}

void keyed_unnamed_fields(struct keyed object, struct keyed_list *out)
{
    out->count = 0;
    uint32_t size = is_type(object, PLIST_DICT) ? plist_dict_get_size(object.node) : 0;
    if (size == 0 || !spend(object.archive, size)) {
        return;
    }
    CLEANUP(memory_release) plist_dict_iter iterator = NULL;
    plist_dict_new_iter(object.node, &iterator);
    for (uint32_t i = 0; i < size; i++) {
        CLEANUP(memory_release) char *key = NULL;
        plist_t value = NULL;
        plist_dict_next_item(object.node, iterator, &key, &value);
        uint64_t index = 0;
        if (key != NULL && key[0] == '$' && number_parse_decimal(str_from(key + 1), &index) &&
            index < size) {
            ARRAY_EXTEND(out, (size_t)index + 1);
            out->items[index] = resolve(object.archive, value);
        }
    }
}

struct str keyed_text(struct keyed object)
{
    object = is_type(object, PLIST_DICT) ? own_field(object, "NS.string") : object;
    uint64_t length = 0;
    const char *text =
        is_type(object, PLIST_STRING) ? plist_get_string_ptr(object.node, &length) : NULL;
    return text == NULL ? STR("") : str_from(text);
}

struct str keyed_bytes(struct keyed object)
{
    if (is_type(object, PLIST_DICT)) {
        struct keyed data = own_field(object, "NS.data");
        object = data.node != NULL ? data : own_field(object, "NS.uuidbytes");
    }
    uint64_t length = 0;
    const void *bytes =
        is_type(object, PLIST_DATA) ? (const void *)plist_get_data_ptr(object.node, &length) : NULL;
    return bytes == NULL ? STR("") : (struct str){bytes, (size_t)length};
}

uint64_t keyed_integer(struct keyed object, uint64_t otherwise)
{
    if (is_type(object, PLIST_UINT)) {
        plist_get_uint_val(object.node, &otherwise);
    } else if (is_type(object, PLIST_BOOLEAN)) {
        otherwise = plist_bool_val_is_true(object.node) != 0;
    }
    return otherwise;
}
