// MetricKit's diagnostics as a profile, with a table for each kind.
#pragma once

#include "format/importer.h"

extern const struct importer metrickit_importer;
