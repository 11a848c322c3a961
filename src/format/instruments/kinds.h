// The tables that are taken from a bundle, directly or through xctrace.
#pragma once

#include "format/importer.h"

/// Of the tables of samples, the best comes first and only one is read.
static const struct {
    const char *name;
    enum import_wants want;
} table_kinds[] = {
    {"time-profile", WANT_SAMPLES},
    {"cpu-profile", WANT_SAMPLES},
    {"counters-profile", WANT_SAMPLES},
    {"time-sample", WANT_SAMPLES},
    {"potential-hangs", WANT_INTERVALS},
    {"thread-state", WANT_INTERVALS},
    {"hitches", WANT_INTERVALS},
    {"device-thermal-state-intervals", WANT_INTERVALS},
    {"os-signpost", WANT_SIGNPOSTS},
    {"os-signpost-interval", WANT_SIGNPOSTS},
    {"OSSignpostIntervals", WANT_SIGNPOSTS},
    {"region-of-interest", WANT_SIGNPOSTS},
};
