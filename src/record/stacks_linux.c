// Giving ids to a recording's locations and stacks.
#include "os/clock.h"
#include "record/recording.h"

static const int64_t refresh_interval_ns = 20 * NS_PER_MS;

static const struct marker markers[MARKS] = {
    [MARK_KERNEL] = {"[kernel]", "[kernel]", true},
    [MARK_KERNEL_UNSAMPLED] = {"[kernel, not sampled]"},
    [MARK_UNSAMPLED] = {"[not sampled]"},
    [MARK_INCOMPLETE] = {"[incomplete stack]", "[unwinder]"},
};

static uint32_t intern_place(struct recording *recording, struct place place)
{
    place.call.address -= place.call.is_return_address;
    place.call.is_return_address = false;
    uint64_t hash = hash_mix((uintptr_t)place.call.binary ^ (uintptr_t)place.marker,
                             hash_mix(1, place.call.address));
    struct hash_probe probe = hash_index_probe(&recording->place_index, hash);
    for (uint32_t i = 0; hash_index_next(&recording->place_index, &probe, &i);) {
        const struct place *known = &recording->places.items[i];
        if (known->call.address == place.call.address && known->call.binary == place.call.binary &&
            known->marker == place.marker) {
            return i + 1;
        }
    }
    hash_index_insert(&recording->place_index, probe, recording->places.count);
    ARRAY_PUSH(&recording->places, place);
    ARRAY_PUSH(&recording->journal.pending.places, place);
    return (uint32_t)recording->places.count;
}

static uint32_t push_frame(struct recording *recording, uint32_t caller, struct place place)
{
    uint32_t location = intern_place(recording, place);
    size_t known = recording->stacks.keys.count;
    uint32_t stack = key_table_intern(&recording->stacks, key_pair(caller, location)) + 1;
    if (stack > known) {
        TGIST_PUT(recording_out(recording), TGIST_STACK, stack - caller, location);
    }
    return stack;
}

uint32_t recording_mark(struct recording *recording, uint32_t caller, enum marker_id marker)
{
    return push_frame(recording, caller, (struct place){.marker = &markers[marker]});
}

uint32_t recording_unwound_stack(struct recording *recording, bool is_complete)
{
    uint32_t stack = is_complete ? 0 : recording_mark(recording, 0, MARK_INCOMPLETE);
    for (size_t i = recording->calls.count; i-- > 0;) {
        stack = push_frame(recording, stack, (struct place){recording->calls.items[i]});
    }
    return stack;
}

/// The timer sampler does not hear of every dlopen, and the kernel's records can be lost.
static bool refresh(struct recording *recording, struct traced_process *process)
{
    if (!process->may_be_stale || clock_now_ns() - process->refreshed_ns < refresh_interval_ns) {
        return false;
    }
    recording_read_process(recording, process);
    return true;
}

bool recording_unwind(struct recording *recording, struct traced_process *process,
                      const struct registers *registers, struct stack_copy *stack)
{
    enum unwind_end end = unwind(&process->space, *registers, stack, &recording->calls);
    if (end == UNWIND_UNKNOWN_CODE && refresh(recording, process)) {
        end = unwind(&process->space, *registers, stack, &recording->calls);
    }
    return end == UNWIND_ROOT;
}

uint32_t recording_stack(struct recording *recording, struct traced_process *process,
                         const uint64_t *addresses, size_t count, bool is_complete)
{
    recording->calls.count = 0;
    for (size_t i = 0; i < SMALLER(count, UNWIND_MAX_FRAMES); i++) {
        uint64_t address = addresses[i] & CODE_ADDRESS_MASK;
        struct call call = call_at(&process->space, address, true);
        if (call.binary == NULL && refresh(recording, process)) {
            call = call_at(&process->space, address, true);
        }
        ARRAY_PUSH(&recording->calls, call);
    }
    return recording_unwound_stack(recording, is_complete && count <= UNWIND_MAX_FRAMES);
}
