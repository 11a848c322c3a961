#include "query/walk.h"

#include "base/memory.h"

/// A piece of a stack, in the tree of those that selected samples use.
struct node {
    int64_t weight;
    int64_t samples;
    uint32_t first_child;
    uint32_t next_sibling; // 0 while the node is not in the tree.
};

#define NO_SIBLING UINT32_MAX

/// The state of the path after a piece.
struct level {
    uint32_t piece;
    uint32_t depth;
    frame_id leaf;
    frame_id callee;
};

struct walker {
    const struct view *view;
    const struct stack_piece *pieces;
    void (*visit)(void *context, const struct path *path);
    void *context;
    struct node *nodes;
    bool *is_sampled; // A sample can weigh nothing, and its count can be unknown.
    ARRAY(struct level) levels;
    struct index_list labels;
    size_t shared;
    uint32_t thread;

    // For --flatten-recursion.
    uint32_t *first_position; // By label. It holds only if `labels` has the label there.
    struct index_list flat;
    struct index_list previous_flat;
};

static void walker_deinit(struct walker *walker)
{
    memory_free(walker->nodes);
    memory_free(walker->is_sampled);
    memory_free(walker->first_position);
    array_deinit(&walker->levels);
    array_deinit(&walker->labels);
    array_deinit(&walker->flat);
    array_deinit(&walker->previous_flat);
}

static void add_sample(struct walker *walker, const struct sample *sample, int64_t count)
{
    struct node *nodes = walker->nodes;
    uint32_t piece = sample->stack.index;
    nodes[piece].weight += sample->weight;
    nodes[piece].samples += count;
    walker->is_sampled[piece] = true;
    while (piece != 0 && nodes[piece].next_sibling == 0) {
        uint32_t parent = walker->pieces[piece].parent.index;
        uint32_t sibling = nodes[parent].first_child;
        nodes[piece].next_sibling = sibling == 0 ? NO_SIBLING : sibling;
        nodes[parent].first_child = piece;
        piece = parent;
    }
}

/// Going from the leaf to the root, each function stands for all since its first call. So a cycle
/// of any length goes, the leaf stays, and every caller is a true caller.
static void flatten(struct walker *walker, struct path *path)
{
    const uint32_t *labels = path->labels;
    uint32_t *first = walker->first_position;
    for (uint32_t i = (uint32_t)path->shared; i < path->depth; i++) {
        if (first[labels[i]] >= i || labels[first[labels[i]]] != labels[i]) {
            first[labels[i]] = i;
        }
    }
    struct index_list flat = walker->previous_flat;
    walker->previous_flat = walker->flat;
    flat.count = 0;
    for (size_t end = path->depth; end > 0; end = first[labels[end - 1]]) {
        flat.count++;
    }
    ARRAY_RESERVE(&flat, flat.count);
    for (size_t end = path->depth, i = flat.count; end > 0; end = first[labels[end - 1]]) {
        flat.items[--i] = labels[end - 1];
    }
    size_t most = SMALLER(flat.count, walker->previous_flat.count);
    path->shared = 0;
    while (path->shared < most &&
           flat.items[path->shared] == walker->previous_flat.items[path->shared]) {
        path->shared++;
    }
    walker->flat = flat;
    path->labels = flat.items;
    path->depth = flat.count;
}

static void visit_level(struct walker *walker, struct level level)
{
    const struct node *node = &walker->nodes[level.piece];
    struct path path = {.labels = walker->labels.items,
                        .depth = level.depth,
                        .shared = SMALLER(walker->shared, level.depth),
                        .weight = node->weight,
                        .samples = node->samples,
                        .stack = {level.piece},
                        .thread = walker->thread,
                        .leaf = level.leaf,
                        .callee = level.callee};
    if (level.leaf.index == 0) {
        walker->labels.items[path.depth++] = level.piece == 0 ? NO_STACK_LABEL : SYSTEM_CODE_LABEL;
    }
    if (walker->first_position != NULL) {
        flatten(walker, &path);
    }
    walker->visit(walker->context, &path);
    walker->shared = level.depth;
}

static struct level enter(struct walker *walker, struct level level, uint32_t piece)
{
    const struct view *view = walker->view;
    const frame_id *frames = walker->pieces[piece].frames;
    walker->shared = SMALLER(walker->shared, level.depth);
    ARRAY_RESERVE(&walker->labels, (size_t)level.depth + STACK_PIECE_FRAMES + 1);
    uint32_t *labels = walker->labels.items;
    level.piece = piece;
    for (size_t i = 0; i < STACK_PIECE_FRAMES && frames[i].index != 0; i++) {
        uint32_t label = view->frame_labels[frames[i].index];
        if (label >= FIRST_OTHER_LABEL) {
            // Calls among the nameless functions of one module are no recursion.
            if (level.depth == 0 || labels[level.depth - 1] != label ||
                view->labels.items[label].kind != LABEL_NO_SYMBOLS) {
                labels[level.depth++] = label;
            }
            level.leaf = frames[i];
            level.callee.index = 0;
        } else if (label == FRAME_HIDDEN && level.callee.index == 0) {
            level.callee = frames[i];
        }
    }
    return level;
}

/// Visits the tree and takes it apart, so that another can be built.
static void walk_tree(struct walker *walker)
{
    struct level level = {0};
    walker->shared = 0;
    ARRAY_RESERVE(&walker->labels, 2);
    if (walker->view->thread_labels != NULL) {
        walker->labels.items[level.depth++] = walker->view->thread_labels[walker->thread];
    }
    for (;;) {
        struct node *node = &walker->nodes[level.piece];
        if (walker->is_sampled[level.piece]) {
            walker->is_sampled[level.piece] = false;
            visit_level(walker, level);
        }
        uint32_t child = node->first_child;
        if (child != 0 && child != NO_SIBLING) {
            node->first_child = walker->nodes[child].next_sibling;
            if (node->first_child != NO_SIBLING) {
                __builtin_prefetch(&walker->pieces[node->first_child]);
                __builtin_prefetch(&walker->nodes[node->first_child]);
            }
            ARRAY_PUSH(&walker->levels, level);
            level = enter(walker, level, child);
            continue;
        }
        *node = (struct node){0};
        if (walker->levels.count == 0) {
            return;
        }
        level = walker->levels.items[--walker->levels.count];
    }
}

struct thread_sample {
    const struct sample *sample;
    int64_t count;
};

static void walk_each_thread(struct walker *walker)
{
    const struct selection *selection = &walker->view->selection;
    size_t thread_count = selection->profile->threads.count;
    CLEANUP(memory_release) size_t *ends = memory_allocate(thread_count + 1, sizeof(size_t));
    for (struct sample_cursor at = {0}; selection_next(selection, &at);) {
        ends[at.sample->thread + 1]++;
    }
    for (size_t i = 0; i < thread_count; i++) {
        ends[i + 1] += ends[i];
    }
    CLEANUP(memory_release)
    struct thread_sample *sorted = memory_allocate(ends[thread_count], sizeof *sorted);
    for (struct sample_cursor at = {0}; selection_next(selection, &at);) {
        sorted[ends[at.sample->thread]++] = (struct thread_sample){at.sample, at.count};
    }
    size_t next = 0;
    for (walker->thread = 0; walker->thread < thread_count; walker->thread++) {
        for (; next < ends[walker->thread]; next++) {
            add_sample(walker, sorted[next].sample, sorted[next].count);
        }
        walk_tree(walker);
    }
}

void view_walk(const struct view *view, void (*visit)(void *context, const struct path *path),
               void *context)
{
    const struct stack_table *stacks = &view->selection.profile->stacks;
    CLEANUP(walker_deinit)
    struct walker walker = {
        .view = view,
        .pieces = stacks->pieces.items,
        .visit = visit,
        .context = context,
        .nodes = memory_allocate_written(stacks->pieces.count, sizeof(struct node)),
        .is_sampled = memory_allocate_written(stacks->pieces.count, sizeof(bool))};
    if (view->selection.query->flatten_recursion) {
        walker.first_position = memory_allocate(view->labels.count, sizeof(uint32_t));
    }
    if (view->thread_labels != NULL) {
        walk_each_thread(&walker);
        return;
    }
    for (struct sample_cursor at = {0}; selection_next(&view->selection, &at);) {
        add_sample(&walker, at.sample, at.count);
    }
    walk_tree(&walker);
}
