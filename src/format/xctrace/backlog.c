#include "format/xctrace/backlog.h"

#include "demangle/demangle.h"

void backlog_deinit(struct backlog *backlog)
{
    id_table_deinit(&backlog->ids);
    array_deinit(&backlog->cells);
    array_deinit(&backlog->open_frames);
    array_deinit(&backlog->frames);
    array_deinit(&backlog->stack_ends);
    array_deinit(&backlog->stacks);
    array_deinit(&backlog->waiting_ids);
    array_deinit(&backlog->new_frames);
    buffer_deinit(&backlog->new_names);
    array_deinit(&backlog->new_frame_ids);
    array_deinit(&backlog->interned);
}

void backlog_add_frame(struct backlog *backlog, uint32_t id, struct str name, struct frame frame)
{
    size_t start = backlog->new_names.length;
    if (!demangle(name, &backlog->new_names)) {
        buffer_append(&backlog->new_names, name);
    }
    struct named_frame named = {{NULL, backlog->new_names.length - start}, frame};
    ARRAY_PUSH(&backlog->new_frames, named);
    ARRAY_PUSH(&backlog->new_frame_ids, id);
    ARRAY_PUSH(&backlog->open_frames, (frame_id){id | WAITING_FRAME});
    backlog_announce(backlog, id);
    id_table_define(&backlog->ids, id, (struct cell){CELL_WAITING_FRAME, 0});
}

static void intern_new_frames(struct backlog *backlog)
{
    size_t count = backlog->new_frames.count;
    const char *chars = backlog->new_names.chars;
    for (size_t i = 0; i < count; i++) {
        backlog->new_frames.items[i].name.chars = chars;
        chars += backlog->new_frames.items[i].name.length;
    }
    ARRAY_RESERVE(&backlog->interned, count);
    profile_intern_named_frames(backlog->profile, backlog->new_frames.items, count,
                                backlog->interned.items);
    for (size_t i = 0; i < count; i++) {
        id_table_define(&backlog->ids, backlog->new_frame_ids.items[i],
                        (struct cell){CELL_FRAME, backlog->interned.items[i].index});
    }
    backlog->new_frames.count = backlog->new_names.length = backlog->new_frame_ids.count = 0;
}

struct cell backlog_resolve(struct backlog *backlog, uint64_t id)
{
    struct cell cell = id_table_find(&backlog->ids, id);
    if (cell.kind == CELL_WAITING_FRAME) {
        intern_new_frames(backlog);
        cell = id_table_find(&backlog->ids, id);
    }
    backlog->unresolved_count += cell.kind == CELL_UNRESOLVED;
    return cell;
}

struct cell backlog_add_stack(struct backlog *backlog, size_t first)
{
    struct frame_list *frames = &backlog->frames;
    size_t count = backlog->open_frames.count - first;
    ARRAY_RESERVE(frames, frames->count + count);
    memcpy(frames->items + frames->count, backlog->open_frames.items + first,
           count * sizeof(frame_id));
    frames->count += count;
    backlog->open_frames.count = first;
    ARRAY_PUSH(&backlog->stack_ends, (uint32_t)frames->count);
    return (struct cell){CELL_WAITING_STACK, backlog->stack_ends.count - 1};
}

frame_id backlog_frame_in(struct backlog *backlog, struct cell cell)
{
    if (cell.kind == CELL_FRAME) {
        return (frame_id){(uint32_t)cell.value};
    }
    backlog->unresolved_count += cell.kind != CELL_UNRESOLVED; // Else it has been counted.
    return profile_unresolved_frame(backlog->profile);
}

static void resolve_frames(struct backlog *backlog, const struct frame_list *list, size_t first)
{
    intern_new_frames(backlog);
    const uint64_t *packed = backlog->ids.packed.items;
    frame_id *frames = list->items;
    for (size_t i = first, end = list->count; i < end; i++) {
        if (frames[i].index >= WAITING_FRAME) {
            uint32_t id = frames[i].index - WAITING_FRAME;
            frames[i] = id_packed_kind(packed[id]) == CELL_FRAME
                            ? (frame_id){(uint32_t)(packed[id] >> ID_KIND_BITS)}
                            : backlog_frame_in(backlog, backlog_resolve(backlog, id));
        }
    }
}

void backlog_resolve_open_frames(struct backlog *backlog, size_t first)
{
    resolve_frames(backlog, &backlog->open_frames, first);
}

static void resolve_references(struct backlog *backlog)
{
    resolve_frames(backlog, &backlog->frames, 0);
    for (size_t i = 0; i < backlog->cells.count; i++) {
        struct cell *cell = &backlog->cells.items[i];
        if (cell->kind == CELL_WAITING_REF) {
            *cell = backlog_resolve(backlog, cell->value);
        }
    }
}

void backlog_stop_waiting(struct backlog *backlog)
{
    if (!backlog->ids_are_unordered) {
        backlog_resolve_open_frames(backlog, 0);
        resolve_references(backlog);
        backlog->ids_are_unordered = true;
        backlog->settled_below = 0;
    }
}

static struct cell finished_stack(const struct backlog *backlog, struct cell waiting)
{
    return (struct cell){CELL_STACK, backlog->stacks.items[waiting.value].index};
}

void backlog_settle(struct backlog *backlog)
{
    resolve_references(backlog);
    ARRAY_RESERVE(&backlog->stacks, backlog->stack_ends.count);
    stack_intern_many(&backlog->profile->stacks, backlog->frames.items, &backlog->stack_ends,
                      backlog->stacks.items);
    for (size_t i = 0; i < backlog->cells.count; i++) {
        struct cell *cell = &backlog->cells.items[i];
        if (cell->kind == CELL_WAITING_STACK) {
            *cell = finished_stack(backlog, *cell);
        }
    }
    for (size_t i = 0; i < backlog->waiting_ids.count; i++) {
        uint64_t id = backlog->waiting_ids.items[i];
        struct cell cell = id_table_find(&backlog->ids, id);
        if (cell.kind == CELL_WAITING_STACK) {
            id_table_define(&backlog->ids, id, finished_stack(backlog, cell));
        }
    }
    backlog->frames.count = backlog->stack_ends.count = backlog->waiting_ids.count = 0;
}
