// The XML that `xctrace export` writes: tables, and the table of contents (toc).
#pragma once

#include "format/importer.h"

#define XCTRACE_EXPORT_EXAMPLE                                                                     \
    "xcrun xctrace export --input APP.trace --xpath "                                              \
    "'/trace-toc/run[@number=\"1\"]/data/table[@schema=\"time-profile\"]'"

extern const struct importer xctrace_importer;
