#include "export/exporter.h"

const char *const exporter_names[] = {"folded", "pprof", "speedscope", "trace-event", "svg", NULL};
static const struct exporter *const exporters[] = {
    &folded_exporter, &pprof_exporter, &speedscope_exporter, &trace_event_exporter, &svg_exporter};

const struct exporter *exporter_at(size_t index)
{
    _Static_assert(COUNT_OF(exporters) + 1 == COUNT_OF(exporter_names), "a name for each");
    return exporters[index];
}
