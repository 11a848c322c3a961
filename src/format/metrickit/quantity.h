// MetricKit writes quantities for people, in the language and the region of the device: "1,456秒",
// "79 041 кБ".
#pragma once

#include "base/error.h"
#include "profile/metric_set.h"

/// What is known about how a payload writes its numbers.
struct number_style {
    struct str region;
    char decimal_mark; // '.', ',' or, if unknown, 0.
};

struct number_style number_style_of_region(struct str region);
/// The decimal mark that a quantity proves its writer to use, or 0.
char quantity_decimal_mark(struct str text);
/// Reads a quantity of FIGURE_NS, FIGURE_BYTES or FIGURE_NS_PER_S. The error names the unit or the
/// number that is in doubt.
MUST_USE bool quantity_parse(struct str text, enum figure_unit unit, struct number_style style,
                             int64_t *value, struct error *err);

/// How many ns or bytes the unit called `name` is. 0 if it is unknown, and -1 if it is ambiguous.
int64_t unit_name_scale(struct str name, enum figure_unit unit, struct str region);
