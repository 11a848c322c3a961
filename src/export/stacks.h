// The selected samples one by one, for formats that keep their threads, times or addresses, which
// a walk over the call tree does not.
#pragma once

#include "query/view.h"

struct shown_frame {
    uint32_t label;
    frame_id frame; // 0 for a thread, [no stack] and [system code].
};

/// Set `view` and zero the rest.
struct shown_stack {
    const struct view *view;
    ARRAY(struct shown_frame) frames; // Root first. There is at least one.

    struct frame_list whole;
    uint32_t *first_position; // By label.
};

/// Rewrites the sample's stack as view_walk does, in a view that keeps addresses.
void shown_stack_set(struct shown_stack *stack, const struct sample *sample);
void shown_stack_deinit(struct shown_stack *stack);

struct sample_list {
    ARRAY_FIELDS(struct sample);
};

/// Lists the selected samples by thread, the heaviest first, and each thread's by time.
void samples_by_thread(const struct selection *selection, struct sample_list *samples);
/// Where the samples end that have the same thread as the one at `start`.
size_t samples_thread_end(const struct sample_list *samples, size_t start);
