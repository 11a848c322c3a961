#include "query/view.h"

#include "base/memory.h"
#include "query/names.h"
#include "query/ownership.h"

static uint32_t add_label(struct view *view, struct label label)
{
    label.module = label.module == NULL ? "" : label.module;
    label.full_name = label.full_name == NULL ? label.name : label.full_name;
    ARRAY_PUSH(&view->labels, label);
    return (uint32_t)view->labels.count - 1;
}

static bool is_unresolved(const struct profile *profile, const struct function *function)
{
    return str_is(profile_str(profile, function->name), UNRESOLVED_NAME);
}

/// True if a selected sample has a frame of the user's own.
static bool has_own_code(const struct selection *selection, const bool *is_system)
{
    const struct profile *profile = selection->profile;
    CLEANUP(memory_release)
    bool *seen = memory_allocate(profile->stacks.pieces.count, sizeof(bool));
    for (struct sample_cursor at = {0}; selection_next(selection, &at);) {
        for (stack_id stack = at.sample->stack; stack.index != 0 && !seen[stack.index];) {
            const struct stack_piece *piece = &profile->stacks.pieces.items[stack.index];
            for (size_t i = 0; i < STACK_PIECE_FRAMES && piece->frames[i].index != 0; i++) {
                function_id function = profile->frames.items[piece->frames[i].index].function;
                if (!is_system[function.index] &&
                    !is_unresolved(profile, &profile->functions.items[function.index])) {
                    return true;
                }
            }
            seen[stack.index] = true;
            stack = piece->parent;
        }
    }
    return false;
}

/// `unnamed_labels` is indexed by a module's name.
static uint32_t label_function(struct view *view, uint32_t index, bool is_system,
                               uint32_t *unnamed_labels)
{
    const struct profile *profile = view->selection.profile;
    const struct function *function = &profile->functions.items[index];
    struct label label = {.kind =
                              is_unresolved(profile, function) ? LABEL_UNRESOLVED : LABEL_FUNCTION,
                          .name = profile_text(profile, function->name),
                          .module = profile_text(profile, function->module),
                          .function = {index},
                          .is_system = is_system};
    if (!function->is_unnamed || function->module.index == 0 ||
        view->selection.query->keep_addresses) {
        return add_label(view, label);
    }
    uint32_t *shared = &unnamed_labels[function->module.index];
    if (*shared == 0) {
        label.kind = LABEL_NO_SYMBOLS;
        label.name = NO_SYMBOLS_NAME;
        label.full_name = arena_printf(&view->arena, "%s %s", label.module, label.name);
        *shared = add_label(view, label);
    }
    return *shared;
}

static void label_frames(struct view *view, const bool *is_system, const bool *is_charged)
{
    const struct profile *profile = view->selection.profile;
    CLEANUP(memory_release) uint32_t *labels = memory_allocate(profile->functions.count, 4);
    CLEANUP(memory_release)
    uint32_t *unnamed_labels = memory_allocate(string_table_size(&profile->strings), 4);
    for (uint32_t i = 1; i < profile->functions.count; i++) {
        bool is_hidden = is_charged[i] || (is_system[i] && !view->shows_system);
        // A bare address would tell nothing as a callee.
        bool is_bare =
            profile->functions.items[i].is_unnamed && profile->functions.items[i].module.index == 0;
        labels[i] = is_hidden ? (is_bare ? FRAME_DROPPED : FRAME_HIDDEN)
                              : label_function(view, i, is_system[i], unnamed_labels);
    }
    view->frame_labels = memory_allocate(profile->frames.count, 4);
    for (size_t i = 1; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        bool is_dropped = view->selection.query->no_inlines && (frame->flags & FRAME_EXPANDED) != 0;
        view->frame_labels[i] = is_dropped ? FRAME_DROPPED : labels[frame->function.index];
    }
}

static void label_threads(struct view *view)
{
    const struct selection *selection = &view->selection;
    const struct profile *profile = selection->profile;
    CLEANUP(buffer_deinit) struct buffer name = {0};
    view->thread_labels = memory_allocate(profile->threads.count, 4);
    for (uint32_t i = 0; i < profile->threads.count; i++) {
        name.length = 0;
        selection_append_thread(selection, i, &name);
        struct label label = {LABEL_THREAD, arena_copy(&view->arena, buffer_str(&name))};
        view->thread_labels[i] = add_label(view, label);
    }
}

bool view_init(struct view *view, const struct profile *profile, const struct query *query,
               struct error *err)
{
    *view = (struct view){.shows_system = query->show_system};
    CLEANUP(memory_release) bool *is_system = memory_allocate(profile->functions.count, 1);
    CLEANUP(memory_release) bool *is_charged = memory_allocate(profile->functions.count, 1);
    if (!selection_init(&view->selection, profile, query, err) ||
        !ownership_find(&view->selection, is_system, err)) {
        return false;
    }
    for (size_t i = 0; i < query->charge_to_callers.count; i++) {
        if (!names_match_functions(profile, "--charge-to-callers",
                                   query->charge_to_callers.items[i], is_charged, err)) {
            return false;
        }
    }
    if (!view->shows_system && (view->selection.samples > 0 || view->selection.weight > 0) &&
        !has_own_code(&view->selection, is_system)) {
        view->shows_system = true;
        warning_add(&view->selection.warnings, SEVERITY_NOTE, "nothing_own",
                    "no frame is your own code, so system code is shown; --own MODULE names "
                    "yours");
    }
    while (view->labels.count < NO_STACK_LABEL) {
        add_label(view, (struct label){LABEL_FUNCTION, ""});
    }
    add_label(view, (struct label){LABEL_NO_STACK, NO_STACK_NAME});
    add_label(view, (struct label){LABEL_SYSTEM_CODE, SYSTEM_CODE_NAME, .is_system = true});
    label_frames(view, is_system, is_charged);
    if (query->by_thread) {
        label_threads(view);
    }
    return true;
}

void view_deinit(struct view *view)
{
    selection_deinit(&view->selection);
    array_deinit(&view->labels);
    memory_free(view->frame_labels);
    memory_free(view->thread_labels);
    arena_deinit(&view->arena);
    *view = (struct view){0};
}

int label_compare(const struct label *a, const struct label *b)
{
    int order = strcmp(a->name, b->name);
    return order != 0 ? order : strcmp(a->module, b->module);
}
