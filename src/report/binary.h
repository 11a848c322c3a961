// What is in this binary, is it sound, and which files have this UUID?
#pragma once

#include "profile/binary.h"
#include "report/report.h"

/// Each is a `build` for report_write, whose context is a struct binary.
void binary_build_contents(struct report *report, void *context);
void binary_build_verdict(struct report *report, void *context);
void binary_build_matches(struct report *report, void *context);

uint64_t binary_problem_count(const struct binary *binary);
