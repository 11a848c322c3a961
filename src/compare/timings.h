// What `measure` takes from each run of a command, and how it is held against a baseline.
#pragma once

#include "base/arena.h"
#include "base/warning.h"
#include "compare/gate.h"

enum timing { TIMING_WALL, TIMING_CPU, TIMING_PEAK, TIMING_COUNT };
enum timing_condition {
    CONDITION_PROGRAM,
    CONDITION_CPU,
    CONDITION_CORES,
    CONDITION_SYSTEM,
    TIMING_CONDITION_COUNT
};

struct timing_kind {
    const char *name;
    const char *key; // In a baseline file.
    enum unit unit;
    double resolution; // Differences up to this come from starting any process.
};

extern const struct timing_kind timing_kinds[TIMING_COUNT];
extern const char *const timing_condition_names[TIMING_CONDITION_COUNT];

/// A zeroed value is empty.
struct timings {
    ARRAY(double) values[TIMING_COUNT];             // By run.
    const char *conditions[TIMING_CONDITION_COUNT]; // NULL where unknown.
    struct arena arena;
};

void timings_deinit(struct timings *timings);

static inline struct series timings_series(const struct timings *timings, enum timing timing)
{
    return (struct series){timings->values[timing].items, timings->values[timing].count};
}

struct timing_limits {
    double regression; // Of the median, as a ratio.
    double deviation;  // Of the mean, as a ratio.
};

/// True if the runs vary by more than the limit allows.
bool timings_vary(const struct timings *timings, enum timing timing, struct timing_limits limits);
/// Adds a judgement for each timing, and warns of conditions that differ. Texts live in `now`.
void timings_judge(struct timings *now, const struct timings *baseline, struct timing_limits limits,
                   struct judgement_list *judgements, struct warning_list *warnings);
/// Without a baseline, only the runs' deviation can be judged.
void timings_judge_spread(struct timings *now, struct timing_limits limits,
                          struct judgement_list *judgements);
