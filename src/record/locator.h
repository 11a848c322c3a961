// Turns addresses into the records of strings, images and locations.
#pragma once

#include "base/buffer.h"
#include "base/string_table.h"
#include "record/unwind.h"
#include "symbol/finder.h"

/// A frame that stands for no address.
struct marker {
    const char *name;
    const char *module; // With one in brackets it is system code; without any, it gets a row.
    bool is_kernel;
};

struct place {
    struct call call;
    const struct marker *marker; // If set, `call` is not.
};

struct named_binary {
    struct symbolizer *symbolizer; // NULL until it is needed.
    bool is_owned;
    uint32_t image; // Its id in this run, or 0.
};

/// It outlasts a run, as the binaries do. A zeroed locator can be released.
struct locator {
    struct symbol_finder *finder;
    struct warning_list warnings;
    ARRAY(struct named_binary) binaries; // By their number.
    struct string_table strings;
    uint32_t image_count;
    struct location location;
};

MUST_USE bool locator_init(struct locator *locator, struct text_list symbol_paths,
                           struct error *err);
void locator_deinit(struct locator *locator);
/// Ids start afresh.
void locator_start_run(struct locator *locator);
/// Appends one location, after the strings and the image that it is the first to need.
void locator_put_location(struct locator *locator, const struct place *place, struct buffer *out);
