// Runs the instructions of an .eh_frame entry (DWARF 5, section 6.4), for the three values that a
// walk needs. The compiler's runtime finds the entry.
#include "rules.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

struct frame_bases {
    void *text;
    void *data;
    void *function;
};

// NOLINTNEXTLINE(*-reserved-identifier,cert-dcl*,*-identifier-naming): libgcc has no header for it.
const void *_Unwind_Find_FDE(void *address, struct frame_bases *bases);

enum { FRAME_POINTER = 6, STACK_POINTER = 7, RETURN_ADDRESS = 16, WORD = 8, MOST_REMEMBERED = 4 };

enum opcode {
    NOP,
    ADVANCE_1 = 2,
    ADVANCE_2,
    ADVANCE_4,
    OFFSET_EXTENDED,
    RESTORE_EXTENDED,
    UNDEFINED,
    SAME_VALUE,
    IN_REGISTER,
    REMEMBER_STATE,
    RESTORE_STATE,
    DEFINE_CFA,
    DEFINE_CFA_REGISTER,
    DEFINE_CFA_OFFSET,
    OFFSET_EXTENDED_SIGNED = 0x11,
    ARGUMENTS_SIZE = 0x2E,
    // These have their first operand in the low six bits.
    ADVANCE = 0x40,
    OFFSET = 0x80,
    RESTORE = 0xC0,
};

/// Where a register is saved, from the caller's stack pointer, if it is not one of these.
enum { UNCHANGED = 0, LOST = 1, ELSEWHERE = 2 };

struct row {
    uint64_t base;
    uint64_t offset;
    int64_t frame_pointer;
    int64_t return_address;
};

struct machine {
    const uint8_t *at;
    uint64_t location;
    uint64_t code_factor;
    int64_t data_factor;
    struct row row;
    struct row initial;
    struct row remembered[MOST_REMEMBERED];
    size_t remembered_count;
};

static uint64_t take_fixed(struct machine *machine, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++) {
        value |= (uint64_t)*machine->at++ << 8 * i;
    }
    return value;
}

static uint64_t take_number(struct machine *machine, bool is_signed)
{
    uint64_t value = 0;
    unsigned shift = 0;
    for (uint8_t byte = 0x80; byte >= 0x80 && shift < 64; shift += 7) {
        byte = *machine->at++;
        value |= (uint64_t)(byte & 0x7F) << shift;
    }
    return is_signed && shift < 64 && (value >> (shift - 1)) != 0 ? value | UINT64_MAX << shift
                                                                  : value;
}

static void set_place(struct row *row, uint64_t number, int64_t place)
{
    if (number == FRAME_POINTER) {
        row->frame_pointer = place;
    } else if (number == RETURN_ADDRESS) {
        row->return_address = place;
    } else if (number == STACK_POINTER) {
        row->return_address = ELSEWHERE;
    }
}

static void restore(struct machine *machine, uint64_t number)
{
    const struct row *initial = &machine->initial;
    set_place(&machine->row, number,
              number == FRAME_POINTER ? initial->frame_pointer : initial->return_address);
}

static void save(struct machine *machine, uint64_t number, bool is_signed)
{
    int64_t place = (int64_t)take_number(machine, is_signed) * machine->data_factor;
    set_place(&machine->row, number, place < 0 ? place : ELSEWHERE);
}

/// False for an instruction that compilers use only in unusual frames.
static bool step(struct machine *machine)
{
    struct row *row = &machine->row;
    uint8_t byte = *machine->at++;
    uint8_t operand = byte % ADVANCE;
    switch (byte < ADVANCE ? byte : byte - operand) {
    case NOP:
        return true;
    case ADVANCE:
        machine->location += operand * machine->code_factor;
        return true;
    case ADVANCE_1:
    case ADVANCE_2:
    case ADVANCE_4:
        machine->location += take_fixed(machine, 1U << (byte - ADVANCE_1)) * machine->code_factor;
        return true;
    case OFFSET:
        save(machine, operand, false);
        return true;
    case OFFSET_EXTENDED:
    case OFFSET_EXTENDED_SIGNED:
        save(machine, take_number(machine, false), byte == OFFSET_EXTENDED_SIGNED);
        return true;
    case RESTORE:
    case RESTORE_EXTENDED:
        restore(machine, byte == RESTORE_EXTENDED ? take_number(machine, false) : operand);
        return true;
    case UNDEFINED:
    case SAME_VALUE:
        set_place(row, take_number(machine, false), byte == UNDEFINED ? LOST : UNCHANGED);
        return true;
    case IN_REGISTER:
        set_place(row, take_number(machine, false), ELSEWHERE);
        take_number(machine, false);
        return true;
    case REMEMBER_STATE:
        machine->remembered[machine->remembered_count % MOST_REMEMBERED] = *row;
        return machine->remembered_count++ < MOST_REMEMBERED;
    case RESTORE_STATE:
        *row = machine->remembered[(machine->remembered_count - 1) % MOST_REMEMBERED];
        return machine->remembered_count-- > 0;
    case DEFINE_CFA:
        row->base = take_number(machine, false);
        row->offset = take_number(machine, false);
        return true;
    case DEFINE_CFA_REGISTER:
        row->base = take_number(machine, false);
        return true;
    case DEFINE_CFA_OFFSET:
        row->offset = take_number(machine, false);
        return true;
    case ARGUMENTS_SIZE:
        take_number(machine, false);
        return true;
    default:
        return false;
    }
}

static bool run(struct machine *machine, const uint8_t *end, uint64_t return_address)
{
    while (machine->at < end && machine->location < return_address) {
        if (!step(machine)) {
            return false;
        }
    }
    return true;
}

/// The size of a pointer in one of the DW_EH_PE encodings; 0 for one that varies.
static size_t pointer_size(uint64_t encoding)
{
    static const uint8_t sizes[8] = {[0] = 8, [2] = 2, [3] = 4, [4] = 8};
    return sizes[encoding % 8];
}

/// Runs the common part, and gives the size of an entry's pointers, or 0.
static size_t run_common(struct machine *machine)
{
    uint64_t length = take_fixed(machine, 4);
    const uint8_t *end = machine->at + length;
    machine->at += 4;
    uint64_t version = take_fixed(machine, 1);
    const char *letters = (const char *)machine->at;
    machine->at += strlen(letters) + 1;
    machine->code_factor = take_number(machine, false);
    machine->data_factor = (int64_t)take_number(machine, true);
    if (version != 1 || take_fixed(machine, 1) != RETURN_ADDRESS || *letters++ != 'z') {
        return 0;
    }
    take_number(machine, false);
    size_t size = WORD;
    for (; *letters != '\0'; letters++) {
        size_t encoded = pointer_size(take_fixed(machine, 1));
        if (strchr("RPL", *letters) == NULL || (*letters != 'L' && encoded == 0)) {
            return 0;
        }
        size = *letters == 'R' ? encoded : size;
        machine->at += *letters == 'P' ? encoded : 0;
    }
    return run(machine, end, UINT64_MAX) ? size : 0;
}

static uint32_t pack(struct row row)
{
    if (row.return_address == LOST) {
        return RULE_ROOT;
    }
    uint64_t saved = (uint64_t)-row.frame_pointer;
    if (row.return_address != -WORD || (row.base != STACK_POINTER && row.base != FRAME_POINTER) ||
        (row.offset | saved) % WORD != 0 || row.offset == 0 ||
        row.offset / WORD >> RULE_SIZE_BITS != 0 || saved / WORD >> RULE_SAVED_BITS != 0) {
        return RULE_COMPLEX;
    }
    uint64_t words = row.offset / WORD << RULE_SAVED_BITS | saved / WORD;
    return (uint32_t)(words << RULE_KIND_BITS) |
           (row.base == STACK_POINTER ? RULE_FROM_STACK_POINTER : RULE_FROM_FRAME_POINTER);
}

uint32_t rule_parse(uint64_t return_address)
{
    struct frame_bases bases;
    const uint8_t *entry = _Unwind_Find_FDE((void *)(return_address - 1), &bases);
    if (entry == NULL) {
        return RULE_MISSING;
    }
    struct machine machine = {entry};
    const uint8_t *end = entry + 4 + take_fixed(&machine, 4);
    uint64_t distance = take_fixed(&machine, 4);
    machine.at = entry + 4 - distance;
    size_t size = run_common(&machine);
    if (size == 0) {
        return RULE_COMPLEX;
    }
    machine.initial = machine.row;
    machine.location = (uint64_t)bases.function;
    machine.at = entry + 8 + 2 * size;
    uint64_t skipped = take_number(&machine, false);
    machine.at += skipped;
    return run(&machine, end, return_address) ? pack(machine.row) : RULE_COMPLEX;
}
