// Interned call stacks. A stack is a chain of pieces of up to eight frames, counted from the root,
// so stacks that start alike share their pieces.
#pragma once

#include "base/hash.h"

typedef struct {
    uint32_t index; // 0 is no frame.
} frame_id;

typedef struct {
    uint32_t index; // 0 is the stack without frames.
} stack_id;

enum { STACK_PIECE_FRAMES = 8, STACK_MAX_DEPTH = 1000000 };

struct frame_list {
    ARRAY_FIELDS(frame_id);
};

/// A stack's id is that of the piece with its leaf. `parent` is full, and has a smaller id.
struct stack_piece {
    stack_id parent;
    frame_id frames[STACK_PIECE_FRAMES]; // From the root's side; then zeros.
};

struct stack_table {
    ARRAY(struct stack_piece) pieces;
    struct hash_index index;
};

void stack_table_init(struct stack_table *table);
void stack_table_deinit(struct stack_table *table);
/// Frees the memory that only interning needs. No stack can be added afterwards.
void stack_table_seal(struct stack_table *table);

/// `frames` are leaf first, and none is 0.
stack_id stack_intern(struct stack_table *table, const frame_id *frames, size_t count);
/// The same for stacks that lie one after another in `frames`, each up to its entry in `ends`.
/// None is empty. In a large table this is faster than one call for each.
void stack_intern_many(struct stack_table *table, const frame_id *frames,
                       const struct index_list *ends, stack_id *stacks);
/// Appends the frames of `stack` to `out`, leaf first.
void stack_append_frames(const struct stack_table *table, stack_id stack, struct frame_list *out);
/// The innermost frame, or 0.
frame_id stack_leaf(const struct stack_table *table, stack_id stack);
/// Takes bits for each frame, and returns for each stack the union of its frames' bits. The
/// caller frees the result.
uint8_t *stack_gather_marks(const struct stack_table *table, const uint8_t *frame_marks);
