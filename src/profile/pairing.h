// From the begins and ends of signposts to intervals.
#pragma once

#include "profile/profile.h"

/// Drops what several tables repeat, pairs on process, subsystem, category, name and id, and sorts
/// the result. Each run must know its recording.
void profile_pair_signposts(struct profile *profile);
