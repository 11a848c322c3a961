// The flame graph of one profile: warm for the user's own code, cool for the system's.
#include <inttypes.h>

#include "export/exporter.h"
#include "export/flame.h"
#include "export/words.h"

enum {
    OWN_LIGHT = 0xFFD57E,
    OWN_DARK = 0xF5895B,
    SYSTEM_LIGHT = 0xCFE0F0,
    SYSTEM_DARK = 0x9DBBDA,
    NEUTRAL = 0xDDDAD4,
};

struct picture {
    const struct view *view;
    struct call_tree tree;
};

static const struct label *label_of(const struct picture *picture, uint32_t node)
{
    return &picture->view->labels.items[picture->tree.nodes.items[node].label];
}

static const char *name_node(const void *context, uint32_t node)
{
    return node == 0 ? "all" : label_of(context, node)->full_name;
}

static uint32_t paint_node(const void *context, uint32_t node, int64_t total,
                           struct buffer *tooltip)
{
    const struct picture *picture = context;
    const struct selection *selection = &picture->view->selection;
    const struct label *label = label_of(picture, node);
    int64_t self = picture->tree.nodes.items[node].self.weight;
    buffer_append_text(tooltip, name_node(context, node));
    if (label->module[0] != '\0') {
        buffer_printf(tooltip, " in %s", label->module);
    }
    buffer_printf(tooltip, " (%s, %.2f%%", unit_format_weight(total, selection->unit).chars,
                  100 * (double)total / (double)LARGER(selection->weight, 1));
    if (self > 0) {
        buffer_printf(tooltip, "; self %s", unit_format_weight(self, selection->unit).chars);
    }
    buffer_append_char(tooltip, ')');
    // The shade follows the name, so that a function looks alike wherever it is called.
    double shade = (double)(hash_bytes(label->name, strlen(label->name)) % 256) / 255;
    if (label->is_system) {
        return flame_blend(SYSTEM_LIGHT, SYSTEM_DARK, shade);
    }
    return node != 0 && label->kind == LABEL_FUNCTION ? flame_blend(OWN_LIGHT, OWN_DARK, shade)
                                                      : NEUTRAL;
}

static void describe(const struct selection *selection, struct buffer *out)
{
    buffer_append_text(out, unit_format_weight(selection->weight, selection->unit).chars);
    if (selection->unit == UNIT_NS) {
        buffer_append_text(out, selection->is_wall_time ? " including waiting" : " of CPU");
    }
    if (selection->has_counts) {
        buffer_printf(out, " in %" PRId64 " sample%s", selection->samples,
                      selection->samples == 1 ? "" : "s");
    } else {
        buffer_append_text(out, " in all");
    }
    if (selection->process_count > selection->parts.count) {
        buffer_printf(out, " of %zu processes", selection->process_count);
    }
    buffer_append_text(out, ". Width is weight, callers are below, and order is by name.");
    if (warning_list_has(&selection->warnings, "truncated")) {
        buffer_append_text(out, " The input is cut off.");
    }
}

static bool write_svg(const struct view *view, struct sink *out, struct error *err)
{
    (void)err;
    struct picture picture = {view};
    call_tree_init(&picture.tree, view, NULL);
    CLEANUP(buffer_deinit) struct buffer subtitle = {0};
    describe(&view->selection, &subtitle);
    const struct flame_key legend[] = {
        {flame_blend(OWN_LIGHT, OWN_DARK, 0.5), "own code"},
        {flame_blend(SYSTEM_LIGHT, SYSTEM_DARK, 0.5), "system code"}};
    flame_write(&(struct flame_graph){.title = export_title(&view->selection),
                                      .subtitle = buffer_str(&subtitle),
                                      .legend = legend,
                                      .legend_count = COUNT_OF(legend),
                                      .nodes = picture.tree.nodes.items,
                                      .node_count = picture.tree.nodes.count,
                                      .name = name_node,
                                      .paint = paint_node,
                                      .context = &picture},
                out);
    call_tree_deinit(&picture.tree);
    return true;
}

const struct exporter svg_exporter = {.write = write_svg};
