// Weights as Instruments shows them: rounded, with a unit, in the user's locale.
#pragma once

#include "base/unit.h"

struct amount {
    int64_t value;
    int64_t slack; // How far rounding can have moved the value.
    enum unit unit;
};

/// Reads "846.00 ms", "1,34 Kc  0,0%", "73.35 MB" or "-". A number without a unit takes
/// `implied_unit`, or is a count if that is empty.
MUST_USE bool amount_parse(struct str text, struct str implied_unit, struct amount *amount);
