// Replaces each frame of a profile with one or several others.
#pragma once

#include "profile/profile.h"

struct frame_values {
    ARRAY_FIELDS(struct frame);
};

/// Appends what stands for `frame`, innermost first, and at least one. `is_leaf` is false where the
/// frame's address is a return address. It may intern strings and functions.
typedef void frame_expander(void *context, struct frame frame, bool is_leaf,
                            struct frame_values *out);

/// Asks `expand` once for each frame as a leaf and once as a caller, where it occurs as such.
/// Frames and stacks are interned anew, so all their ids change. The profile is not yet sealed.
void profile_rewrite_frames(struct profile *profile, frame_expander *expand, void *context);
