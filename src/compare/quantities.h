// What was measured in each run before and after a change, matched by name.
#pragma once

#include "base/string_table.h"
#include "base/unit.h"
#include "compare/statistics.h"

enum side_id { BEFORE, AFTER, SIDE_COUNT };

enum quantity_group {
    GROUP_WHOLE,
    GROUP_SELF,
    GROUP_TOTAL,
    GROUP_SIGNPOSTS,
    GROUP_WAITS,
    GROUP_ALLOCATIONS,
    GROUP_COUNT,
};

struct quantity_key {
    enum quantity_group group;
    const char *name;
    const char *module;  // May be empty.
    const char *measure; // A literal, such as "p50". May be empty.
    enum unit unit;
    /// A run that lacks it tells nothing, as with a percentile. Else it counts as 0 there.
    bool can_be_unknown;
};

struct observed {
    ARRAY(double) values;     // By run; NAN where unknown.
    double sampling_variance; // Added up over the runs.
};

struct quantity {
    struct quantity_key key;
    struct observed sides[SIDE_COUNT];
    bool is_dropped; // It is not to be compared.
};

/// Set `run_counts`; the rest starts zeroed.
struct quantities {
    size_t run_counts[SIDE_COUNT];
    ARRAY(struct quantity) all;
    struct string_table strings;
    struct hash_index index;
};

/// Finds or adds a quantity, and copies its names. It moves when another is added.
struct quantity *quantities_intern(struct quantities *quantities, struct quantity_key key);
void quantities_deinit(struct quantities *quantities);

/// Adds `value` to what the run has so far.
void observed_add(struct observed *observed, size_t run, double value, double sampling_variance);
/// Drops the unknown values. Nothing can be added afterwards.
struct series observed_series(struct observed *observed);
/// The variance of a `weight` that rests on `samples`, and is a part of `whole`.
double sampling_variance(int64_t weight, int64_t samples, int64_t whole);
