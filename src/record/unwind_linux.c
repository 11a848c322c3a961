#include "record/unwind.h"

#include "record/code.h"

enum {
    ENTRY_CODE_BYTES = 128, // The dynamic linker's entry point has no call frame information.
    MAX_SEARCHED_BYTES = 256 * 1024,
    MAX_CANDIDATES = 64,
};

struct walk {
    const struct space *space;
    struct stack_copy *stack;
    struct registers registers;
    bool is_return_address;
};

enum step { STEP_MADE, STEP_ROOT, STEP_STUCK, STEP_LACKS_FRAME_POINTER };

struct call call_at(const struct space *space, uint64_t address, bool is_return_address)
{
    const struct code_range *range = space_find(space, address - is_return_address);
    return range == NULL ? (struct call){address, NULL, is_return_address}
                         : (struct call){address - range->slide, range->binary, is_return_address};
}

static struct call current_call(const struct walk *walk)
{
    return call_at(walk->space, walk->registers.values[REGISTER_PC], walk->is_return_address);
}

static const struct cfi_rule *rule_of(struct call call)
{
    return cfi_table_find(&call.binary->cfi, call.address - call.is_return_address);
}

/// Both machines keep the caller's frame pointer, and above it the return address, at the frame
/// pointer.
static enum step follow_frame_pointer(struct walk *walk)
{
    struct registers *registers = &walk->registers;
    uint64_t frame = registers->values[REGISTER_FRAME];
    uint64_t callers_frame = 0;
    uint64_t address = 0;
    if (!registers_has(registers, REGISTER_FRAME) || frame < registers->values[REGISTER_STACK] ||
        !stack_copy_read(walk->stack, frame, &callers_frame) ||
        !stack_copy_read(walk->stack, frame + 8, &address) ||
        space_find(walk->space, address & CODE_ADDRESS_MASK) == NULL) {
        return STEP_STUCK;
    }
    registers->known = 0;
    registers_set(registers, REGISTER_FRAME, callers_frame);
    registers_set(registers, REGISTER_STACK, frame + 16);
    registers_set(registers, REGISTER_PC, address & CODE_ADDRESS_MASK);
    walk->is_return_address = true;
    return STEP_MADE;
}

static enum step step_without_rule(struct walk *walk, struct call call)
{
    struct registers *registers = &walk->registers;
    bool is_entry = call.binary->is_open && call.is_return_address &&
                    call.address - call.binary->object.entry_address < ENTRY_CODE_BYTES;
    // Code that keeps frame pointers and has no tables, as Go's, ends its chain with a null one.
    bool ends_chain = call.is_return_address && call.binary->is_open &&
                      call.binary->cfi.cfi == NULL && registers_has(registers, REGISTER_FRAME) &&
                      registers->values[REGISTER_FRAME] == 0;
    if (is_entry || ends_chain) {
        return STEP_ROOT;
    }
    // On arm64, stubs and the vDSO's leaves have no rules, and leave the link register alone.
    if (REGISTER_RETURN != REGISTER_PC && !call.is_return_address && call.binary->cfi.cfi != NULL &&
        registers_has(registers, REGISTER_RETURN)) {
        registers->known &= ~(UINT64_C(1) << REGISTER_RETURN);
        registers_set(registers, REGISTER_PC,
                      registers->values[REGISTER_RETURN] & CODE_ADDRESS_MASK);
        walk->is_return_address = true;
        return STEP_MADE;
    }
    return follow_frame_pointer(walk);
}

static enum step step(struct walk *walk, struct call call)
{
    const struct cfi_rule *rule = rule_of(call);
    if (rule == NULL) {
        return step_without_rule(walk, call);
    }
    if (rule->is_root) {
        return STEP_ROOT;
    }
    if (rule->needs_frame_pointer && !registers_has(&walk->registers, REGISTER_FRAME)) {
        return STEP_LACKS_FRAME_POINTER;
    }
    uint64_t stack_before = walk->registers.values[REGISTER_STACK];
    if (!cfi_apply(rule, &walk->registers, walk->stack) ||
        (!rule->is_signal &&
         walk->registers.values[REGISTER_STACK] < stack_before + call.is_return_address)) {
        return STEP_STUCK;
    }
    walk->is_return_address = !rule->is_signal;
    return walk->registers.values[REGISTER_PC] == 0 ? STEP_ROOT : STEP_MADE;
}

static bool reaches_root(struct walk walk)
{
    for (size_t depth = 0; depth < UNWIND_MAX_FRAMES; depth++) {
        struct call call = current_call(&walk);
        enum step made = call.binary == NULL ? STEP_STUCK : step(&walk, call);
        if (made != STEP_MADE) {
            return made == STEP_ROOT;
        }
    }
    return false;
}

/// The kernel shows only the stack pointer and program counter of a blocked thread. This looks for
/// the nearest frame that leads through a call to the thread's root. It starts above the
/// function's variables, because dead frames in unused ones can lead there too.
static bool recover_frame_pointer(struct walk *walk, struct call call)
{
    uint64_t variables = code_variables_size(&call.binary->object, call.address - 1);
    uint64_t start = walk->registers.values[REGISTER_STACK] + variables / 16 * 16;
    struct walk trial = *walk;
    uint64_t address = 0;
    size_t candidates = 0;
    for (uint64_t frame = start;
         frame - start < MAX_SEARCHED_BYTES && candidates < MAX_CANDIDATES &&
         stack_copy_read(walk->stack, frame + 8, &address);
         frame += 16) {
        struct call caller = call_at(walk->space, address & CODE_ADDRESS_MASK, true);
        if (caller.binary == NULL || !code_follows_call(&caller.binary->object, caller.address)) {
            continue;
        }
        candidates++;
        registers_set(&trial.registers, REGISTER_FRAME, frame);
        if (reaches_root(trial)) {
            *walk = trial;
            return true;
        }
    }
    return false;
}

enum unwind_end unwind(const struct space *space, struct registers registers,
                       struct stack_copy *stack, struct call_list *calls)
{
    struct walk walk = {space, stack, registers};
    for (calls->count = 0; calls->count < UNWIND_MAX_FRAMES;) {
        struct call call = current_call(&walk);
        if (call.binary != NULL || calls->count == 0) {
            ARRAY_PUSH(calls, call);
        }
        if (call.binary == NULL) {
            return UNWIND_UNKNOWN_CODE;
        }
        enum step made = step(&walk, call);
        if (made == STEP_LACKS_FRAME_POINTER && recover_frame_pointer(&walk, call)) {
            made = step(&walk, call);
        }
        if (made != STEP_MADE) {
            return made == STEP_ROOT ? UNWIND_ROOT : UNWIND_STUCK;
        }
    }
    return UNWIND_STUCK;
}
