#include "export/diff_flame.h"

#include <math.h>

#include "base/memory.h"
#include "export/flame.h"

enum { NEUTRAL = 0xE4E2DD, SLOWER = 0xF2695C, FASTER = 0x62A8E5 };

struct merged_node {
    double self[SIDE_COUNT]; // Means per run.
    double total[SIDE_COUNT];
};

struct picture {
    const struct comparison *comparison;
    struct string_table names;
    struct key_table paths;        // Pairs of parent and name. Node i + 1 has key i.
    ARRAY(struct call_node) nodes; // A label is a name's id.
    ARRAY(struct merged_node) weights;
    ARRAY(bool) has_changed; // By name: its self or total weight, beyond noise.
};

static void picture_deinit(struct picture *picture)
{
    string_table_deinit(&picture->names);
    key_table_deinit(&picture->paths);
    array_deinit(&picture->nodes);
    array_deinit(&picture->weights);
    array_deinit(&picture->has_changed);
}

static void add_tree(struct picture *picture, const struct view *view, enum side_id side)
{
    CLEANUP(call_tree_deinit) struct call_tree tree = {0};
    call_tree_init(&tree, view, NULL);
    CLEANUP(memory_release) uint32_t *merged = memory_allocate(tree.nodes.count, sizeof(uint32_t));
    double runs = (double)picture->comparison->quantities.run_counts[side];
    for (size_t i = 1; i < tree.nodes.count; i++) {
        const struct call_node *node = &tree.nodes.items[i];
        string_id name = string_table_intern(&picture->names,
                                             str_from(view->labels.items[node->label].full_name));
        merged[i] =
            key_table_intern(&picture->paths, key_pair(merged[node->parent], name.index)) + 1;
        if (merged[i] == picture->nodes.count) {
            ARRAY_PUSH(&picture->nodes, (struct call_node){merged[node->parent], name.index});
            ARRAY_EXTEND(&picture->weights, picture->nodes.count);
        }
        picture->weights.items[merged[i]].self[side] += (double)node->self.weight / runs;
    }
}

/// A box is as wide as on the side where it is wider, so that what is gone can still be seen.
static void add_up(struct picture *picture)
{
    enum { FINENESS = 1000000000 };
    const struct change *whole = &picture->comparison->changes.all.items[0];
    double scale = (double)FINENESS / fmax(whole->before + whole->after, 1);
    for (size_t i = picture->nodes.count; i-- > 1;) {
        struct merged_node *node = &picture->weights.items[i];
        picture->nodes.items[i].self.weight =
            llround(scale * fmax(node->self[BEFORE], node->self[AFTER]));
        for (size_t side = 0; side < SIDE_COUNT; side++) {
            node->total[side] += node->self[side];
            picture->weights.items[picture->nodes.items[i].parent].total[side] += node->total[side];
        }
    }
}

static void mark_changes(struct picture *picture)
{
    const struct changes *changes = &picture->comparison->changes;
    CLEANUP(buffer_deinit) struct buffer name = {0};
    for (size_t i = 0; i < changes->all.count; i++) {
        const struct change *change = &changes->all.items[i];
        const struct quantity_key *key = change->key;
        bool is_module = key->name[0] == '(' && key->module[0] != '\0' &&
                         str_ends_with(str_from(key->name), "symbols)");
        name.length = 0;
        buffer_printf(&name, "%s%s%s", is_module ? key->module : "", is_module ? " " : "",
                      key->group == GROUP_WHOLE ? "" : key->name);
        uint32_t id = string_table_intern(&picture->names, buffer_str(&name)).index;
        ARRAY_EXTEND(&picture->has_changed, string_table_size(&picture->names));
        picture->has_changed.items[id] |= key->group <= GROUP_TOTAL && change_is_real(change);
    }
}

static const char *name_node(const void *context, uint32_t node)
{
    const struct picture *picture = context;
    return node == 0
               ? "all"
               : string_table_get(&picture->names, (string_id){picture->nodes.items[node].label})
                     .chars;
}

static uint32_t paint_node(const void *context, uint32_t node, int64_t width,
                           struct buffer *tooltip)
{
    (void)width;
    const struct picture *picture = context;
    const double *total = picture->weights.items[node].total;
    enum unit unit = picture->comparison->unit;
    bool has_changed = picture->has_changed.items[picture->nodes.items[node].label];
    buffer_printf(tooltip, "%s (%s to %s%s)", name_node(context, node),
                  unit_format_weight(llround(total[BEFORE]), unit).chars,
                  unit_format_weight(llround(total[AFTER]), unit).chars,
                  has_changed ? "" : "; no change beyond noise");
    double change = (total[AFTER] - total[BEFORE]) / fmax(fmax(total[AFTER], total[BEFORE]), 1e-9);
    return has_changed ? flame_blend(NEUTRAL, change > 0 ? SLOWER : FASTER,
                                     fmin(sqrt(1.5 * fabs(change)), 1))
                       : NEUTRAL;
}

bool diff_flame_write(const struct comparison *comparison, struct sink *out, struct error *err)
{
    CLEANUP(picture_deinit) struct picture picture = {comparison};
    ARRAY_EXTEND(&picture.nodes, 1);
    ARRAY_EXTEND(&picture.weights, 1);
    for (enum side_id id = BEFORE; id < SIDE_COUNT; id++) {
        struct side *side = &comparison->sides[id];
        for (size_t i = 0; i < side->recordings.count; i++) {
            CLEANUP(run_view_deinit) struct run_view run = {0};
            if (!run_view_init(&run, side, i, side->query.metric, err)) {
                return false;
            }
            matching_apply(&comparison->matching, &run.view);
            add_tree(&picture, &run.view, id);
        }
    }
    add_up(&picture);
    mark_changes(&picture);
    const struct change *whole = &comparison->changes.all.items[0];
    CLEANUP(buffer_deinit) struct buffer title = {0};
    buffer_printf(&title, "Verdict: %s. %s: %s to %s", change_verdict_name(whole->verdict),
                  comparison->weight_name,
                  unit_format_weight(llround(whole->before), comparison->unit).chars,
                  unit_format_weight(llround(whole->after), comparison->unit).chars);
    const struct flame_key legend[] = {
        {SLOWER, "slower"}, {FASTER, "faster"}, {NEUTRAL, "no change beyond noise"}};
    flame_write(
        &(struct flame_graph){
            .title = buffer_str(&title),
            .subtitle = STR(
                "Each stack is as wide as on the side where it weighs more. Callers are below."),
            .legend = legend,
            .legend_count = COUNT_OF(legend),
            .nodes = picture.nodes.items,
            .node_count = picture.nodes.count,
            .name = name_node,
            .paint = paint_node,
            .context = &picture},
        out);
    return true;
}
