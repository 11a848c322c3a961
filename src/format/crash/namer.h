// What the readers of every kind of report share: its images, and the names of its frames.
#pragma once

#include "base/string_table.h"
#include "codec/json_editor.h"
#include "format/crash/symbolicate.h"
#include "symbol/finder.h"

/// An image as a report lists it.
struct report_image {
    struct str name;
    struct str uuid;
    struct str path;
    uint64_t load_address;
    uint64_t last_address;
};

struct report_images {
    ARRAY_FIELDS(struct report_image);
};

/// A frame as a report gives it.
struct report_frame {
    uint64_t address;
    bool is_return_address;
    bool has_name;
    bool has_line;
    uint64_t offset; // Into the function, if it has a name.
};

struct known_image {
    struct wanted_image wanted;
    struct symbolizer *symbolizer;
    struct missing_image missing;
};

struct namer {
    struct symbolicated *result;
    struct symbol_finder *finder;
    struct patch patch; // Over the whole report.
    struct location location;
    struct string_table keys; // An image's id, or its name where it has none.
    ARRAY(struct known_image) images;
    uint64_t stray_count; // Nameless frames that lie in no image.
    struct buffer scratch;
};

/// Counts the frame, and returns what to write in its place: NULL unless the symbols say more than
/// the report does. `image` is NULL for a frame that lies in none. Valid until the next call.
const struct location *namer_name(struct namer *namer, const struct report_image *image,
                                  struct report_frame frame);
/// Lists the missing images in the result, and warns of other builds.
void namer_finish(struct namer *namer);
void namer_deinit(struct namer *namer);

void report_images_sort(struct report_images *images);
/// The image that holds the address, with or without a pointer signature, or NULL. They are sorted.
const struct report_image *report_images_find(const struct report_images *images, uint64_t address);

/// Appends "main.c:12", without the folder.
void append_source_line(struct buffer *out, const struct source_frame *frame);
/// Appends the name, or ??? for none.
void append_function(struct buffer *out, const struct source_frame *frame);
