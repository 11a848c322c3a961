#include "profile/stack.h"

#include "base/attributes.h"
#include "base/memory.h"

/// Pieces that are hashed before any is looked up, so that their cache misses overlap.
enum { BATCH = 16 };

void stack_table_init(struct stack_table *table)
{
    *table = (struct stack_table){0};
    ARRAY_EXTEND(&table->pieces, 1);
}

void stack_table_deinit(struct stack_table *table)
{
    array_deinit(&table->pieces);
    hash_index_deinit(&table->index);
}

void stack_table_seal(struct stack_table *table)
{
    hash_index_deinit(&table->index);
}

/// Fills `piece` with the frames nearest the root among the first `count`.
static void fill_piece(struct stack_piece *piece, const frame_id *frames, size_t count)
{
    if (count >= STACK_PIECE_FRAMES) {
        for (size_t i = 0; i < STACK_PIECE_FRAMES; i++) {
            piece->frames[i] = frames[count - 1 - i];
        }
        return;
    }
    memset(piece->frames, 0, sizeof piece->frames);
    for (size_t i = 0; i < count; i++) {
        piece->frames[i] = frames[count - 1 - i];
    }
}

/// A piece's hash covers the frames above it, not its parent's id, which is not known yet.
static uint64_t hash_piece(uint64_t above, const struct stack_piece *piece)
{
    uint64_t words[4];
    memcpy(words, piece->frames, sizeof words);
    uint64_t first = hash_mix(hash_mix(1, words[0]), words[1]);
    uint64_t second = hash_mix(hash_mix(2, words[2]), words[3]);
    return hash_mix(hash_mix(above, first), second);
}

static stack_id intern_piece(struct stack_table *table, const struct stack_piece *piece,
                             uint64_t hash)
{
    struct hash_probe probe = hash_index_probe(&table->index, hash);
    for (uint32_t i = 0; hash_index_next(&table->index, &probe, &i);) {
        if (memcmp(&table->pieces.items[i], piece, sizeof *piece) == 0) {
            return (stack_id){i};
        }
    }
    hash_index_insert(&table->index, probe, table->pieces.count);
    ARRAY_PUSH(&table->pieces, *piece);
    return (stack_id){(uint32_t)table->pieces.count - 1};
}

stack_id stack_intern(struct stack_table *table, const frame_id *frames, size_t count)
{
    stack_id stack = {0};
    uint64_t hash = 0;
    while (count > 0) {
        struct stack_piece pieces[BATCH];
        uint64_t hashes[BATCH];
        size_t batched = 0;
        for (; count > 0 && batched < BATCH; batched++) {
            fill_piece(&pieces[batched], frames, count);
            count -= SMALLER(count, STACK_PIECE_FRAMES);
            hash = hashes[batched] = hash_piece(hash, &pieces[batched]);
            hash_index_prefetch(&table->index, hash);
        }
        for (size_t i = 0; i < batched; i++) {
            pieces[i].parent = stack;
            stack = intern_piece(table, &pieces[i], hashes[i]);
        }
    }
    return stack;
}

void stack_append_frames(const struct stack_table *table, stack_id stack, struct frame_list *out)
{
    for (; stack.index != 0; stack = table->pieces.items[stack.index].parent) {
        const frame_id *frames = table->pieces.items[stack.index].frames;
        for (size_t i = STACK_PIECE_FRAMES; i-- > 0;) {
            if (frames[i].index != 0) {
                ARRAY_PUSH(out, frames[i]);
            }
        }
    }
}

frame_id stack_leaf(const struct stack_table *table, stack_id stack)
{
    const frame_id *frames = table->pieces.items[stack.index].frames;
    size_t last = STACK_PIECE_FRAMES - 1;
    while (last > 0 && frames[last].index == 0) {
        last--;
    }
    return frames[last];
}

uint8_t *stack_gather_marks(const struct stack_table *table, const uint8_t *frame_marks)
{
    uint8_t *marks = memory_allocate(table->pieces.count, 1);
    for (size_t i = 1; i < table->pieces.count; i++) {
        const struct stack_piece *piece = &table->pieces.items[i];
        uint8_t mark = marks[piece->parent.index];
        for (size_t j = 0; j < STACK_PIECE_FRAMES && piece->frames[j].index != 0; j++) {
            mark |= frame_marks[piece->frames[j].index];
        }
        marks[i] = mark;
    }
    return marks;
}
