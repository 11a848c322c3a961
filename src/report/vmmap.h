// The regions of a live process.
#pragma once

#include "profile/memory_map.h"
#include "report/report.h"

/// For report_write. `context` is a struct memory_map.
void vmmap_build(struct report *report, void *context);
