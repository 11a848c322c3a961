// What a run allocated. The events are too many to keep, so importers add them up by thread and
// stack, within the window that they are given.
#pragma once

#include "profile/profile.h"
#include "profile/span.h"

/// Of two heaps of one recording, reports read the one that comes first here.
enum heap_source {
    HEAP_TRACED,     // The malloc family, in a recording of ours.
    HEAP_LIST,       // Instruments' Allocations List.
    HEAP_TREE,       // A Deep Copy. It does not say which blocks were freed.
    HEAP_LEAKS,      // The blocks that Instruments found unreachable.
    HEAP_MAPPINGS,   // Anonymous mmap, in a recording of ours.
    HEAP_STATISTICS, // Instruments' sums by category. It has no entries.
    HEAP_REGIONS,    // Instruments' VM Tracker. It has no entries.
    HEAP_SOURCES
};

/// Each counts only blocks that were allocated in the window.
enum heap_measure {
    HEAP_ALLOCATED,
    HEAP_LIVE,   // At the end of the window's span in which the block was allocated.
    HEAP_LEAKED, // Never freed.
    HEAP_BRIEF,  // Freed within HEAP_BRIEF_NS.
    HEAP_MEASURES
};

#define XCTRACE_MEMORY_EXAMPLE                                                                     \
    "xctrace export --input App.trace --xpath '/trace-toc/run[@number=\"1\"]/tracks/"              \
    "track[@name=\"Allocations\"]/details/detail[@name=\"Statistics\"]' --output memory.xml"

#define HEAP_BRIEF_NS NS_PER_MS
/// No figure of an entry is larger, nor is the sum over all entries of a profile.
#define HEAP_MAX_AMOUNT (INT64_C(1) << 60)

struct heap_amount {
    int64_t count;
    int64_t bytes;
};

struct heap_entry {
    stack_id stack;
    thread_id thread;
    string_id category; // Such as "NSData". Only Instruments gives one.
    int64_t time_ns;    // Of one of its blocks, so it lies in the window.
    int64_t largest_brief_bytes;
    struct heap_amount of[HEAP_MEASURES];
};

/// Instruments' figures for a window can be negative: more was freed in it than allocated.
struct heap_category {
    string_id name;
    struct heap_amount allocated;
    struct heap_amount live;
};

/// All the regions of one type. A size that the input does not give is UNKNOWN.
struct heap_region {
    string_id type;
    int64_t count;
    int64_t virtual_bytes;
    int64_t resident_bytes;
    int64_t dirty_bytes;
    int64_t swapped_bytes;
};

/// A short time with events. The level then stays at `last_bytes` until the next step.
struct heap_step {
    int64_t time_ns;
    int64_t most_bytes;
    int64_t last_bytes;
};

/// The live bytes of one process over time, whenever they were allocated.
struct heap_track {
    process_id process;
    bool has_exited;    // By way of exit(), so its cleanup has run.
    int64_t peak_bytes; // Within the window.
    int64_t peak_ns;
    ARRAY(struct heap_step) steps; // In order; a few thousand at most, from --start to --end.
};

enum { HEAP_TABLE_BYTES, HEAP_TABLE_ALLOCS, HEAP_TABLE_LIVE, HEAP_TABLES };

struct heap {
    uint32_t run;
    enum heap_source source;
    int64_t interval_bytes; // If not 0, the figures are estimates from a sample every so often.
    bool awaits_window;     // --during was not yet resolved, so nothing was read.
    int64_t last_ns;        // Of its last event.
    bool has_times;
    bool has_counts;
    ARRAY(struct heap_entry) entries;
    ARRAY(struct heap_track) tracks;
    ARRAY(struct heap_category) categories;
    ARRAY(struct heap_region) regions;
    struct heap_category all;    // Of statistics: the sum of all categories, also of unlisted ones.
    struct heap_category mapped; // The part of `all` that is anonymous VM.
    /// Made by linking, for the memory metrics. Each has a sample for each entry, in their order.
    struct table tables[HEAP_TABLES];
};

/// Which allocations count. A zeroed window takes all.
struct heap_window {
    bool has_bounds;
    struct span bounds;
    bool is_named;                 // Only the time of some intervals within the bounds counts.
    const struct span_list *spans; // Those, by the index of the run. NULL until they are known.
    size_t run_count;
};

struct heap_spans {
    const struct span *items; // In order and apart.
    size_t count;
};

/// The spans that count in a run. They may point into `window`.
struct heap_spans heap_window_spans(const struct heap_window *window, uint32_t run);
/// The first span that ends after `time_ns`, or NULL.
const struct span *heap_spans_find(struct heap_spans spans, int64_t time_ns);

/// Adds an empty heap, which moves the others.
struct heap *profile_add_heap(struct profile *profile, uint32_t run, enum heap_source source);
/// Releases the heaps from index `count` on.
void profile_drop_heaps(struct profile *profile, size_t count);
/// Fills the tables of each heap. Fails if a sum is beyond HEAP_MAX_AMOUNT.
MUST_USE bool profile_tabulate_heaps(struct profile *profile, struct error *err);
bool heap_is_sound(const struct profile *profile, const struct heap *heap);

/// What --table calls it.
const char *heap_source_name(enum heap_source source);

static inline bool heap_has_entries(const struct heap *heap)
{
    return heap->source <= HEAP_MAPPINGS;
}

static inline void heap_amount_add(struct heap_amount *sum, struct heap_amount more)
{
    sum->count += more.count;
    sum->bytes += more.bytes;
}
