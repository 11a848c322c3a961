#include "stacks.h"

#include <unwind.h>

#include "../timer/timer.h"
#include "record/allocs_layout.h"
#include "rules.h"

#define HOT static inline __attribute__((always_inline))

enum { SET_BITS = 16, WAYS = 2, ADDRESS_BITS = 48, SENT_BITS = 18, MOST_FRAME_WORDS = 1 << 26 };

/// Each word has the address's high bits above its rule; the set gives the low ones.
static _Atomic uint64_t rules[1 << SET_BITS][WAYS];
/// Hashes that the recorder knows. One that is pushed out is sent again.
static _Atomic uint64_t sent[1 << SENT_BITS];
static _Atomic uint64_t seed;
static _Atomic bool tells_maps;

enum { MEMO_BITS = 2, MEMO_WORDS = 40 };

/// The words that a recent walk depended on. While they are the same, so is the stack, and
/// comparing them is several times as fast as walking, where each step waits for the one before.
struct memo {
    const uint64_t *frame; // NULL if it holds nothing.
    uint64_t seed;
    uint64_t hash;
    size_t count;                 // More than MEMO_WORDS if they did not fit.
    uint32_t offsets[MEMO_WORDS]; // From `frame`.
    uint64_t values[MEMO_WORDS];
};

static CHANNEL_THREAD_LOCAL struct memo memos[1 << MEMO_BITS];

struct walk {
    uint64_t hash;
    size_t depth;
    bool is_complete;
    size_t most;
    uint64_t *addresses;           // Gets them, unless it is NULL.
    struct channel_writer *writer; // Gets the mappings that they need, unless it is NULL.
    struct memo *memo;             // Gets the words that were read, unless it is NULL.
    uint64_t first_address;
};

void stacks_start(bool sends_maps)
{
    tells_maps = sends_maps;
    seed = (seed ^ (uint64_t)channel_now_ns()) * 0x9E3779B97F4A7C15U + (uint64_t)&seed;
}

void stacks_forget_code(void)
{
    for (size_t i = 0; i < (size_t)WAYS << SET_BITS; i++) {
        // Reading first leaves unused pages without memory.
        if (atomic_load_explicit(&rules[i / WAYS][i % WAYS], memory_order_relaxed) != 0) {
            atomic_store_explicit(&rules[i / WAYS][i % WAYS], 0, memory_order_relaxed);
        }
    }
    maps_mark_stale();
    stacks_start(tells_maps);
}

/// Folding the two halves of a product mixes fully in one step.
HOT void visit(struct walk *walk, uint64_t address)
{
    __extension__ unsigned __int128 product =
        (unsigned __int128)(walk->hash ^ address) * 0x9E3779B97F4A7C15U;
    walk->hash = (uint64_t)product ^ (uint64_t)(product >> 64);
    if (walk->addresses != NULL) {
        walk->addresses[walk->depth] = address;
    }
    if (walk->writer != NULL) {
        maps_send_if_new(walk->writer, address - 1);
    }
    walk->depth++;
}

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *argument)
{
    struct walk *walk = argument;
    int is_interrupted = 0;
    uint64_t address = _Unwind_GetIPInfo(context, &is_interrupted);
    walk->is_complete = address == 0;
    if (address == 0 || walk->depth == walk->most) {
        return _URC_END_OF_STACK;
    }
    if (walk->depth > 0 || address == walk->first_address) {
        visit(walk, address + (is_interrupted != 0));
    }
    return _URC_NO_REASON;
}

/// The compiler's unwinder follows any frame, but parses each anew.
static __attribute__((noinline)) struct walk walk_slowly(struct walk walk, struct call_site site)
{
    walk.first_address = site.return_address;
    if (walk.memo != NULL) {
        walk.memo->count = MEMO_WORDS + 1;
    }
    _Unwind_Backtrace(visit_frame, &walk);
    return walk;
}

#if defined(__x86_64__)

static __attribute__((noinline)) uint32_t learn_rule(_Atomic uint64_t *set, uint64_t address)
{
    uint64_t second = atomic_load_explicit(&set[1], memory_order_relaxed);
    if (second >> 32 == address >> SET_BITS && second != 0) {
        return (uint32_t)second;
    }
    if (address >> ADDRESS_BITS != 0 || address >> SET_BITS == 0) {
        return address == 0 ? RULE_ROOT : RULE_MISSING;
    }
    uint32_t rule = rule_parse(address);
    set[1] = set[0];
    set[0] = address >> SET_BITS << 32 | rule;
    return rule;
}

HOT uint32_t find_rule(uint64_t address)
{
    _Atomic uint64_t *set = rules[(uint16_t)address];
    uint64_t first = atomic_load_explicit(&set[0], memory_order_relaxed);
    return __builtin_expect(first >> 32 == address >> SET_BITS, 1) ? (uint32_t)first
                                                                   : learn_rule(set, address);
}

HOT void remember(struct memo *memo, struct call_site site, const uint64_t *word)
{
    if (memo != NULL && memo->count++ < MEMO_WORDS) {
        memo->offsets[memo->count - 1] = (uint32_t)(word - site.frame);
        memo->values[memo->count - 1] = *word;
    }
}

HOT struct walk walk_stack(struct walk start, struct call_site site)
{
    struct walk walk = start;
    const uint64_t *stack = site.frame + 2;
    const uint64_t *saved_frame = site.frame;
    while (walk.depth < walk.most) {
        uint32_t rule = find_rule(stack[-1]);
        enum rule_kind kind = rule_kind_of(rule);
        remember(walk.memo, site, &stack[-1]);
        visit(&walk, stack[-1]);
        if (__builtin_expect(kind == RULE_FROM_STACK_POINTER, 1)) {
            stack += rule_frame_words(rule);
        } else if (kind == RULE_FROM_FRAME_POINTER &&
                   (*saved_frame - (uint64_t)stack) / sizeof *stack < MOST_FRAME_WORDS) {
            remember(walk.memo, site, saved_frame);
            stack = (const uint64_t *)*saved_frame + rule_frame_words(rule);
        } else if (kind == RULE_COMPLEX) {
            return walk_slowly(start, site);
        } else {
            walk.is_complete = kind == RULE_ROOT;
            break;
        }
        if (rule_saved_words(rule) != 0) {
            saved_frame = stack - rule_saved_words(rule);
        }
    }
    return walk;
}

#else

HOT struct walk walk_stack(struct walk start, struct call_site site)
{
    return walk_slowly(start, site);
}

#endif

static __attribute__((noinline)) bool send_stack(struct channel_writer *writer,
                                                 struct call_site site, uint64_t hash, size_t depth)
{
    if (tells_maps) {
        walk_stack((struct walk){.most = depth, .writer = writer}, site);
    }
    struct channel_stack *stack = channel_reserve(writer, sizeof *stack + depth * sizeof(uint64_t));
    if (stack == NULL) {
        return false;
    }
    struct walk walk =
        walk_stack((struct walk){.most = depth, .addresses = stack->return_addresses}, site);
    stack->hash = hash;
    stack->is_complete = walk.is_complete;
    channel_publish(writer, CHANNEL_ALLOCS + ALLOCS_STACK,
                    sizeof *stack + walk.depth * sizeof(uint64_t), channel_now_ns());
    return true;
}

/// Each word is read only if those before it are unchanged, so it still lies in a frame.
static inline bool is_unchanged(const struct memo *memo, struct call_site site)
{
    if (memo->frame != site.frame || memo->seed != seed) {
        return false;
    }
    for (size_t i = 0; i < memo->count; i++) {
        if (site.frame[memo->offsets[i]] != memo->values[i]) {
            return false;
        }
    }
    return true;
}

uint64_t stacks_capture(struct channel_writer *writer, struct call_site site)
{
    uint64_t key = (site.return_address ^ (uint64_t)site.frame) * 0x9E3779B97F4A7C15U;
    struct memo *memo = &memos[key >> (64 - MEMO_BITS)];
    if (is_unchanged(memo, site)) {
        return memo->hash;
    }
    memo->seed = seed;
    memo->count = 0;
    struct walk walk =
        walk_stack((struct walk){.hash = memo->seed, .most = ALLOCS_MAX_DEPTH, .memo = memo}, site);
    memo->hash = walk.hash;
    memo->frame = walk.is_complete && memo->count <= MEMO_WORDS ? site.frame : NULL;
    _Atomic uint64_t *slot = &sent[walk.hash >> (64 - SENT_BITS)];
    if (*slot != walk.hash && send_stack(writer, site, walk.hash, walk.depth)) {
        *slot = walk.hash;
    }
    return walk.hash;
}
