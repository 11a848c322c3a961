// Means and differences, which unlike weights can be fractions, negative or unknown (NAN).
#pragma once

#include "render/document.h"

struct value value_amount(struct document *document, double amount, enum unit unit);
/// With its sign: "+12ms".
struct value value_difference(struct document *document, double difference, enum unit unit);
/// "+12.5%" from `before` to `after`, or "new" if there was nothing before.
struct value value_growth(struct document *document, double before, double after);
