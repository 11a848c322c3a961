// Adds up the allocation events of one run, in the order of their times. Its memory follows the
// live blocks and the distinct stacks.
#pragma once

#include "profile/blocks.h"
#include "profile/heap.h"

struct ledger_book {
    size_t heap;           // Its index in the profile.
    struct key_table keys; // Of the heap's entries: thread and stack.
    ARRAY(struct ledger_entry) entries;
    uint64_t last_key;
    uint32_t last_entry;
};

struct ledger {
    struct profile *profile;
    struct heap_spans spans;
    struct span bounds;
    double interval_bytes; // 0 if every block is told of.
    int64_t bias_bytes;
    int64_t now_ns;
    struct ledger_book blocks;
    struct ledger_book mappings;
    struct key_table process_ids;
    ARRAY(struct ledger_process) processes;
    struct key_table thread_ids;
    ARRAY(struct ledger_thread) threads;

    // Those of the events that come next.
    thread_id thread_id;
    struct ledger_thread *thread;
    struct ledger_process *process;
};

/// Adds two heaps to the profile, which the ledger fills. It borrows `window`. When sampled, a
/// block was chosen as if it were `bias_bytes` larger.
void ledger_init(struct ledger *ledger, struct profile *profile, uint32_t run,
                 const struct heap_window *window, int64_t interval_bytes, int64_t bias_bytes);
/// Completes the heaps, and releases the ledger. It does nothing to a zeroed one.
void ledger_finish(struct ledger *ledger, int64_t end_ns);

/// Says whose events come next. Call it before the first.
void ledger_switch(struct ledger *ledger, thread_id thread);

static inline void ledger_advance(struct ledger *ledger, int64_t time_ns)
{
    ledger->now_ns = LARGER(ledger->now_ns, time_ns);
}

// Addresses and sizes are below HEAP_MAX_AMOUNT. What was never allocated can be freed.
void ledger_allocate(struct ledger *ledger, uint64_t address, int64_t size, stack_id stack);
void ledger_free(struct ledger *ledger, uint64_t address);
/// Takes back the thread's last free.
void ledger_keep(struct ledger *ledger);
void ledger_map(struct ledger *ledger, uint64_t address, int64_t size, stack_id stack);
void ledger_unmap(struct ledger *ledger, uint64_t address, int64_t size);
/// Maps if the thread's last unmapping removed anything.
void ledger_remap(struct ledger *ledger, uint64_t address, int64_t size, stack_id stack);
/// The process's blocks are gone, as at exec, and have not leaked.
void ledger_restart(struct ledger *ledger);
void ledger_exit(struct ledger *ledger);
