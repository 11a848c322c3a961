// Joins what was read from several files: a toc with its tables, and tables with each other.
#pragma once

#include "profile/profile.h"

/// Call once, after the last file. It gives each run the conditions in its toc, finds the runs
/// that are one recording and the main threads, pairs signposts, and weighs raw samples by their
/// period.
MUST_USE bool profile_link(struct profile *profile, struct error *err);
