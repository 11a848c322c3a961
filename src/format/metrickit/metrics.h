// MetricKit's metric payloads, merged into a metric_set.
#pragma once

#include "codec/source.h"
#include "profile/metric_set.h"

/// What to keep apart, beside the app's version.
enum metric_split { SPLIT_BUILD = 1, SPLIT_DEVICE = 2, SPLIT_SYSTEM = 4 };

/// True if `path` is a regular file with metric payloads, or a folder that has such a file. It
/// never reads a pipe.
bool metrics_detect(const char *path);
bool metrics_detect_head(struct str head);

/// Merges the payloads of files and folders into `set`, which starts zeroed and ends finished. A
/// bad payload is named in the set's warnings and counted. It fails if a path cannot be opened, or
/// if there is no metric payload at all. `splits` is of enum metric_split.
MUST_USE bool metrics_load(struct text_list paths, unsigned splits, struct progress progress,
                           struct metric_set *set, struct error *err);
/// The same for a source that is open.
MUST_USE bool metrics_load_source(struct source *source, unsigned splits, struct metric_set *set,
                                  struct error *err);
