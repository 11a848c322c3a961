// Profiles for other tools. Each format is one file and one row in exporter.c.
#pragma once

#include "base/sink.h"
#include "query/view.h"

struct exporter {
    bool is_binary;   // It is never written to a terminal.
    bool is_timeline; // It lays samples out in time, and shows intervals.
    /// Fails, if at all, before it writes anything.
    bool (*write)(const struct view *view, struct sink *out, struct error *err);
};

/// The formats' names, ending with NULL.
extern const char *const exporter_names[];
/// `index` is that of the name.
const struct exporter *exporter_at(size_t index);

extern const struct exporter folded_exporter;
extern const struct exporter pprof_exporter;
extern const struct exporter speedscope_exporter;
extern const struct exporter trace_event_exporter;
extern const struct exporter svg_exporter;
