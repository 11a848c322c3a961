// Going through the MetricKit payloads of files and folders, one in memory at a time.
#pragma once

#include "codec/json.h"
#include "codec/source.h"
#include "format/metrickit/faults.h"

/// Set the first three fields, and zero the rest.
struct payload_reader {
    /// A payload that is refused is skipped, and must leave nothing behind.
    bool (*take)(struct payload_reader *reader, struct json_object *payload, struct error *err);
    void *context;
    struct progress progress;

    const char *file; // Where the payload that is being taken is.
    uint64_t line;
    struct fault_list skipped;
    struct fault_list cut_files;
    uint64_t other_files; // In a folder, and not JSON.
};

/// It fails only where a folder cannot be listed.
MUST_USE bool payloads_read(struct payload_reader *reader, struct source *source,
                            struct error *err);
/// Names the payloads that were skipped, and the files that are cut off.
void payloads_warn(struct payload_reader *reader, struct warning_list *warnings);
/// Makes the error for a reader that took nothing. `wanted` is what was looked for.
void payloads_explain_none(struct payload_reader *reader, const char *wanted, struct error *err);
void payload_reader_deinit(struct payload_reader *reader);

/// True if `detect` accepts the head of the file or, for a folder, of a file in it.
bool payloads_detect(const struct source *source, bool (*detect)(struct str head));
