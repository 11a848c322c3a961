// One walk notes what each path adds to the one before. Then each node splits its paths by their
// next label, and only the heavy groups are split further.
#include "query/pruned_tree.h"

#include "base/memory.h"

enum { NO_LABEL = FRAME_HIDDEN };

struct stored_path {
    uint32_t start; // In `labels`, of those from `shared` on.
    uint32_t shared;
    uint32_t depth;
    uint32_t base; // The path that stores the last of the shared labels.
};

/// A path on its way down the tree.
struct member {
    struct tally tally;
    uint32_t path;
    uint32_t holder; // Inverted: the path that stores the label last read.
    uint32_t label;  // The one last read.
};

/// A node that has yet to be added, with its members.
struct group {
    struct tree_node node;
    const struct label *label;
    uint32_t first;
    uint32_t count;
};

struct share {
    struct tally tally;
    uint32_t count;
    uint32_t next; // Where its next member goes, or UINT32_MAX if it is left out.
};

struct grower {
    const struct view *view;
    struct tree_shape shape;
    uint32_t thread_levels; // 1 under --by-thread, else 0.
    struct index_list labels;
    ARRAY(struct stored_path) paths;
    ARRAY(struct member) members;
    ARRAY(struct member) moved;
    ARRAY(struct group) waiting;
    struct share *shares; // By label.
    struct index_list seen;
};

static void grower_deinit(struct grower *grower)
{
    array_deinit(&grower->labels);
    array_deinit(&grower->paths);
    array_deinit(&grower->members);
    array_deinit(&grower->moved);
    array_deinit(&grower->waiting);
    memory_free(grower->shares);
    array_deinit(&grower->seen);
}

static void store_path(void *context, const struct path *path)
{
    struct grower *grower = context;
    uint32_t index = (uint32_t)grower->paths.count;
    size_t start = grower->labels.count;
    size_t added = path->depth - path->shared;
    if (start + added > UINT32_MAX) {
        memory_exhausted();
    }
    uint32_t base = index - 1;
    while (path->shared > 0 && grower->paths.items[base].shared >= path->shared) {
        base = grower->paths.items[base].base;
    }
    ARRAY_RESERVE(&grower->labels, start + added);
    memcpy(grower->labels.items + start, path->labels + path->shared, added * sizeof(uint32_t));
    grower->labels.count += added;
    ARRAY_PUSH(&grower->paths, (struct stored_path){(uint32_t)start, (uint32_t)path->shared,
                                                    (uint32_t)path->depth, base});
    ARRAY_PUSH(&grower->members, (struct member){path->tally, index, index});
}

/// A path that shares this level with the one before it directly follows that one in its group.
static uint32_t label_from_root(const struct grower *grower, const struct member *member,
                                uint32_t level)
{
    const struct stored_path *path = &grower->paths.items[member->path];
    if (level >= path->depth) {
        return NO_LABEL;
    }
    return level < path->shared ? member[-1].label
                                : grower->labels.items[path->start + level - path->shared];
}

static uint32_t label_from_leaf(const struct grower *grower, struct member *member, uint32_t level)
{
    const struct stored_path *paths = grower->paths.items;
    if (level >= paths[member->path].depth) {
        return NO_LABEL;
    }
    uint32_t position = paths[member->path].depth - 1 - level + grower->thread_levels;
    while (position < paths[member->holder].shared) {
        member->holder = paths[member->holder].base;
    }
    const struct stored_path *holder = &paths[member->holder];
    return grower->labels.items[holder->start + position - holder->shared];
}

/// Reads each member's next label, and adds up `shares` for the labels in `seen`.
static void share_out(struct grower *grower, const struct group *group)
{
    uint32_t level = group->node.depth;
    bool from_leaf = grower->shape.is_inverted && level >= grower->thread_levels;
    grower->seen.count = 0;
    for (uint32_t i = group->first; i < group->first + group->count; i++) {
        struct member *member = &grower->members.items[i];
        member->label = from_leaf ? label_from_leaf(grower, member, level)
                                  : label_from_root(grower, member, level);
        struct share *share = &grower->shares[member->label];
        if (share->count++ == 0) {
            ARRAY_PUSH(&grower->seen, member->label);
        }
        tally_add(&share->tally, member->tally);
    }
}

/// Lightest first, since groups are taken from the end.
static int compare_groups(const void *left, const void *right)
{
    const struct group *a = left;
    const struct group *b = right;
    int order = COMPARE(a->node.total.weight, b->node.total.weight);
    order = order != 0 ? order : label_compare(b->label, a->label);
    return order != 0 ? order : COMPARE(b->node.label, a->node.label);
}

/// Moves the members of each kept child together, in the order they had.
static void regroup(struct grower *grower, const struct group *group, uint32_t kept)
{
    struct member *members = grower->members.items + group->first;
    ARRAY_RESERVE(&grower->moved, kept);
    for (uint32_t i = 0; i < group->count; i++) {
        struct share *share = &grower->shares[members[i].label];
        if (share->next != UINT32_MAX) {
            grower->moved.items[share->next++] = members[i];
        }
    }
    memcpy(members, grower->moved.items, kept * sizeof *members);
}

/// Completes the group's node, which will have the index `parent`, and queues its heavy children.
static void split(struct grower *grower, struct group *group, uint32_t parent)
{
    struct tree_node *node = &group->node;
    bool has_room = grower->shape.depth == 0 || node->depth < grower->shape.depth;
    size_t first_child = grower->waiting.count;
    uint32_t kept = 0;
    share_out(grower, group);
    if (!grower->shape.is_inverted) {
        node->self = grower->shares[NO_LABEL].tally;
    } else if (node->depth == grower->thread_levels + 1) {
        node->self = node->total;
    }
    for (size_t i = 0; i < grower->seen.count; i++) {
        uint32_t label = grower->seen.items[i];
        struct share *share = &grower->shares[label];
        share->next = UINT32_MAX;
        if (label == NO_LABEL) {
            continue;
        }
        node->branches++;
        tally_add(&node->below, share->tally);
        if (has_room && share->tally.weight >= grower->shape.least) {
            struct tree_node child = {parent, label, node->depth + 1, .total = share->tally};
            ARRAY_PUSH(&grower->waiting, (struct group){child, &grower->view->labels.items[label],
                                                        group->first + kept, share->count});
            share->next = kept;
            kept += share->count;
        }
    }
    if (kept > 0 && grower->seen.count > 1) {
        regroup(grower, group, kept);
        array_sort(grower->waiting.items + first_child, grower->waiting.count - first_child,
                   sizeof(struct group), compare_groups);
    }
    for (size_t i = 0; i < grower->seen.count; i++) {
        grower->shares[grower->seen.items[i]] = (struct share){0};
    }
}

void pruned_tree_init(struct pruned_tree *tree, const struct view *view, struct tree_shape shape)
{
    *tree = (struct pruned_tree){0};
    CLEANUP(grower_deinit)
    struct grower grower = {view, shape, view->thread_labels != NULL,
                            .shares = memory_allocate(view->labels.count, sizeof(struct share))};
    view_walk(view, store_path, &grower);
    struct tree_node top = {.total = {view->selection.weight, view->selection.samples}};
    ARRAY_PUSH(&grower.waiting, (struct group){top, .count = (uint32_t)grower.members.count});
    while (grower.waiting.count > 0) {
        struct group group = grower.waiting.items[--grower.waiting.count];
        split(&grower, &group, (uint32_t)tree->count);
        ARRAY_PUSH(tree, group.node);
    }
}
