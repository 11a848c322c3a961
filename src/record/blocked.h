// Looking at a blocked thread from outside, without waking it.
#pragma once

#include "record/recording.h"

enum look { LOOK_RUNNING, LOOK_BLOCKED, LOOK_GONE };

/// Fills `site` if the thread is blocked, as far as we may read it. It holds only if the thread is
/// still in the same wait at `site->seen_ns`.
enum look blocked_look(struct recording *recording, struct traced_thread *thread,
                       struct wait_site *site);
