// Which quantities changed by more than noise.
#pragma once

#include "compare/quantities.h"

enum change_verdict { CHANGE_UNCHANGED, CHANGE_INCONCLUSIVE, CHANGE_SLOWER, CHANGE_FASTER };

struct change {
    const struct quantity_key *key;
    double before; // Means over the runs. These three are NAN if a side has no value.
    double after;
    double delta;
    double low; // Of delta. NAN unless both sides have several runs.
    double high;
    enum change_verdict verdict;
};

struct change_rules {
    bool is_paired;
    double threshold; // The share of its whole that a function or site must reach on either side.
    double margin;    // The relative change that counts where the noise between runs is unknown.
};

struct changes {
    ARRAY(struct change) all;     // By group; then changes first, and the largest first.
    size_t untested[GROUP_COUNT]; // Those below the threshold.
};

/// Together, the intervals miss the truth at most this often.
#define FAMILY_ALPHA 0.05

/// Borrows the keys of `quantities`.
void changes_init(struct changes *changes, struct quantities *quantities,
                  struct change_rules rules);
void changes_deinit(struct changes *changes);
const char *change_verdict_name(enum change_verdict verdict);

static inline bool change_is_real(const struct change *change)
{
    return change->verdict >= CHANGE_SLOWER;
}
