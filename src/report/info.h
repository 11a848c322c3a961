// What is in these files: runs, tables and images.
#pragma once

#include "profile/profile.h"
#include "report/report.h"

MUST_USE bool info_write(const struct profile *profile, const struct report_options *options,
                         struct sink *out, struct error *err);
