// Joins a table of thread states, which has exact times but no stacks, with the samples of its run.
#pragma once

#include "profile/profile.h"

/// In each recording that has both, the waits move into the table of samples. There they replace
/// the samples of waiting threads, and take their stacks.
MUST_USE bool thread_states_join(struct profile *profile, struct error *err);
