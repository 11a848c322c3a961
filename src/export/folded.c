// Folded stacks: "root;...;leaf weight", a line for each distinct stack, in byte order.
#include <inttypes.h>

#include "base/memory.h"
#include "base/utf8.h"
#include "export/exporter.h"
#include "query/call_tree.h"

/// A node's own line, or all the lines below it. Sorting these sorts the lines.
struct item {
    struct str name;
    uint32_t node;
    bool is_subtree;
    size_t prefix_length;
};

struct folder {
    struct string_table names;
    uint32_t *name_of; // By label. Functions of different modules can have one name.
    struct call_tree tree;
    ARRAY(struct item) pending; // The next one is last.
    struct buffer prefix;
};

static void folder_deinit(struct folder *folder)
{
    string_table_deinit(&folder->names);
    memory_free(folder->name_of);
    call_tree_deinit(&folder->tree);
    array_deinit(&folder->pending);
    buffer_deinit(&folder->prefix);
}

static void name_labels(struct folder *folder, const struct view *view)
{
    CLEANUP(buffer_deinit) struct buffer name = {0};
    folder->name_of = memory_allocate(view->labels.count, sizeof(uint32_t));
    for (size_t i = 0; i < view->labels.count; i++) {
        name.length = 0;
        utf8_append_printable(&name, str_from(view->labels.items[i].full_name));
        for (size_t j = 0; j < name.length; j++) {
            name.chars[j] = (char)(name.chars[j] == ';' ? ':' : name.chars[j]);
        }
        folder->name_of[i] = string_table_intern(&folder->names, buffer_str(&name)).index;
    }
}

static int byte_at(const struct item *item, size_t at)
{
    if (at < item->name.length) {
        return (unsigned char)item->name.chars[at];
    }
    return item->is_subtree ? ';' : -1;
}

static int compare_reversed(const void *left, const void *right)
{
    const struct item *a = right;
    const struct item *b = left;
    size_t common = SMALLER(a->name.length, b->name.length);
    int order = memcmp(a->name.chars, b->name.chars, common);
    return order != 0 ? order : COMPARE(byte_at(a, common), byte_at(b, common));
}

static void push_children(struct folder *folder, uint32_t parent)
{
    const struct call_tree *tree = &folder->tree;
    size_t first = folder->pending.count;
    for (uint32_t i = tree->child_starts[parent]; i < tree->child_starts[parent + 1]; i++) {
        uint32_t child = tree->children[i];
        const struct call_node *node = &tree->nodes.items[child];
        struct item item = {string_table_get(&folder->names, (string_id){node->label}), child,
                            false, folder->prefix.length};
        if (node->self.weight > 0 || node->self.samples > 0) {
            ARRAY_PUSH(&folder->pending, item);
        }
        if (tree->child_starts[child] < tree->child_starts[child + 1]) {
            item.is_subtree = true;
            ARRAY_PUSH(&folder->pending, item);
        }
    }
    if (folder->pending.count > first + 1) {
        array_sort(folder->pending.items + first, folder->pending.count - first,
                   sizeof(struct item), compare_reversed);
    }
}

static bool write_folded(const struct view *view, struct sink *out, struct error *err)
{
    (void)err;
    CLEANUP(folder_deinit) struct folder folder = {0};
    name_labels(&folder, view);
    call_tree_init(&folder.tree, view, folder.name_of);
    push_children(&folder, 0);
    while (folder.pending.count > 0) {
        struct item item = folder.pending.items[--folder.pending.count];
        folder.prefix.length = item.prefix_length;
        buffer_append(&folder.prefix, item.name);
        if (item.is_subtree) {
            buffer_append_char(&folder.prefix, ';');
            push_children(&folder, item.node);
        } else {
            buffer_append(&out->pending, buffer_str(&folder.prefix));
            buffer_printf(&out->pending, " %" PRId64 "\n",
                          folder.tree.nodes.items[item.node].self.weight);
            sink_drain(out);
        }
    }
    return true;
}

const struct exporter folded_exporter = {.write = write_folded};
