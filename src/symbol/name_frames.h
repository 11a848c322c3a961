// Gives the frames of a profile the names, lines and inlined calls that its files lack.
#pragma once

#include "profile/profile.h"

/// `paths` are those of --symbols. Call it before the profile is sealed. It leaves the stacks alone
/// unless a frame gains something, and fails only if one of `paths` is of no use.
MUST_USE bool name_frames(struct profile *profile, struct text_list paths, struct error *err);
