// What works on this machine.
#pragma once

#include "profile/checkup.h"
#include "report/report.h"

/// For report_write. `context` is a struct checkup.
void doctor_build(struct report *report, void *context);
