// The totals and sites of what the selected runs allocated. Load the profile with WANT_ALLOCATIONS
// and with the query's window, since importers apply that.
#pragma once

#include "query/select_heaps.h"
#include "query/view.h"

/// A line of the user's code that allocates, by itself or through hidden calls.
struct allocation_site {
    uint32_t label; // In the view.
    const char *function;
    const char *module; // May be empty, as may the next three.
    const char *file;
    const char *callee;   // The hidden function that most of its bytes went through.
    const char *category; // Only for a leak from Instruments.
    uint32_t line;        // 0 if unknown.
    stack_id stack;       // The one with the most bytes.
    bool is_mapping;      // Of anonymous mmap, which `total` leaves out.
    int64_t largest_brief_bytes;
    struct heap_amount of[HEAP_MEASURES]; // What the input does not tell is 0.
};

struct allocation_sites {
    ARRAY_FIELDS(struct allocation_site);
};

/// A zeroed value can be released. It must not move once it is filled.
struct allocations {
    /// If false, nothing else is set, and heaps_explain_absence says why.
    bool was_recorded;
    bool is_estimate;       // From the sampled mode.
    bool has[HEAP_SOURCES]; // What was read.

    /// What the input does not tell is UNKNOWN. Live figures from Instruments' statistics can be
    /// negative, so ask `knows`. HEAP_LEAKED is the sum of `leaks`, and so includes mappings.
    struct heap_amount total[HEAP_MEASURES];
    bool knows[HEAP_MEASURES];
    /// Anonymous mmap: beside `total` in our recordings, and a part of it in Instruments'.
    struct heap_amount mapped[HEAP_MEASURES];
    bool knows_mapped;
    struct heap_amount runtime; // Never freed, but the C runtime's own, and so no leak.
    int64_t peak_bytes;         // Of `track`. UNKNOWN without one.
    int64_t peak_ns;
    /// Live bytes over time in the selected process with the highest peak, or NULL.
    const struct heap_track *track;
    size_t process_count; // Of those that have a track.
    bool has_all_exited;  // Each of those that leaked has run its cleanup.

    struct allocation_sites sites;          // In no order. Their HEAP_LEAKED is 0.
    struct allocation_sites leaks;          // The same, with only HEAP_LEAKED.
    ARRAY(struct heap_category) categories; // By live bytes.
    ARRAY(struct heap_region) regions;      // By dirty bytes.

    struct query query;
    struct view view; // Its selection has the warnings, and may have no parts.
};

/// Of each file it takes the last run that the query allows and that has allocations. The query's
/// metric and table are not read. Fails if a filter names nothing or cannot apply.
MUST_USE bool allocations_init(struct allocations *allocations, const struct profile *profile,
                               const struct query *query, struct error *err);
void allocations_deinit(struct allocations *allocations);

struct site_rank {
    const struct allocation_site *site;
    int64_t weight;
    int64_t second_weight;
};

struct site_ranking {
    ARRAY_FIELDS(struct site_rank);
};

/// Fills the empty `out` with the sites that have some of the measure: by its bytes or by its
/// count, the largest first. Ties go by name.
void allocation_sites_rank(const struct allocation_sites *sites, enum heap_measure measure,
                           bool by_count, struct site_ranking *out);
/// Fills `out` with the most live bytes in each of `count` columns of `width_ns`.
void heap_track_chart(const struct heap_track *track, int64_t start_ns, int64_t width_ns,
                      size_t count, int64_t *out);
