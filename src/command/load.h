// From the files of a request to a finished profile.
#pragma once

#include "command/command.h"
#include "format/importer.h"
#include "query/view.h"

extern const struct option symbols_option;
/// How files are read.
extern const struct option_group load_options;

/// What a command reads. A zeroed value can be released.
struct input {
    unsigned wants; // Set this first, of enum import_wants. 0 is samples and intervals.
    const struct profile *profile;
    struct query query;
    struct view view; // Only after input_view.
    struct profile owned;
};

/// Reads `files` as one profile.
MUST_USE bool input_load(struct input *input, struct request *request, struct text_list files,
                         struct host *host, struct error *err);
/// Reads the request's operands, and selects and labels their samples.
MUST_USE bool input_view(struct input *input, struct request *request, struct query query,
                         struct host *host, struct error *err);
void input_deinit(struct input *input);
