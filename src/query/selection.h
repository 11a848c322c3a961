// The first step of every query: which samples count. Nothing in the profile is changed.
#pragma once

#include "base/buffer.h"
#include "profile/span.h"
#include "query/query.h"

/// A table that was chosen.
struct part {
    const struct table *table;
    const struct run *run;
    /// The run's length or, where no file gives it, the time up to its last sample.
    int64_t length_ns;
    struct span_list spans;  // In order and apart. Without a window, one that holds all times.
    const struct heap *heap; // What the table stands for, under a memory metric. Else NULL.
};

struct selection {
    const struct profile *profile;
    const struct query *query;
    ARRAY(struct part) parts; // At least one.
    bool lacks_samples;       // Only if the query allows that.
    bool has_window;
    bool *keeps_process; // By process id.
    bool *keeps_thread;  // By thread id; false for all of a process that is not kept.
    bool *keeps_stack;   // By stack id. NULL keeps all.
    bool keeps_state[STATE_BLOCKED + 1];

    enum unit unit;
    bool has_times;
    bool has_counts;
    bool is_wall_time;    // The weight includes waiting.
    bool has_timed_waits; // In some part.
    bool has_waiting;     // Entries of waiting threads pass the filters, whatever the metric.
    int64_t weight;
    int64_t samples;
    /// How many samples of equal weight would be as precise as these.
    double effective_samples;
    int64_t *thread_weights; // By thread id.
    int64_t *thread_samples;
    process_id heaviest_process;
    size_t process_count; // Of those with selected samples.

    struct warning_list warnings; // The profile's, and those of the query.
};

/// Borrows `profile` and `query`. Fails if they leave no sample, and says why.
MUST_USE bool selection_init(struct selection *selection, const struct profile *profile,
                             const struct query *query, struct error *err);
void selection_deinit(struct selection *selection);
/// Appends a thread's title, with its process if several are selected.
void selection_append_thread(const struct selection *selection, uint32_t thread,
                             struct buffer *out);

/// The length of the part's windows, or of its run when there is no window.
int64_t part_window_ns(const struct part *part);
/// How much of `span` lies in the part's windows.
int64_t part_overlap_ns(const struct part *part, struct span span);

static inline bool selection_is_cpu_time(const struct selection *selection)
{
    return selection->unit == UNIT_NS && !selection->is_wall_time;
}

/// True if a figure is as sure as its number of samples makes it. One timed wait is exact.
static inline bool selection_is_sampled(const struct selection *selection)
{
    return !metric_is_memory(selection->query->metric) && selection->has_counts &&
           (!selection->has_timed_waits || selection->query->metric == METRIC_CPU);
}

/// The main threads of the target's children count only where --process asks for them.
static inline bool selection_is_main(const struct selection *selection, uint32_t thread)
{
    return selection->profile->threads.items[thread].is_main &&
           (!profile_process_of(selection->profile, thread)->is_child_of_target ||
            selection->query->processes.count > 0);
}

/// The index of the first of the part's spans that ends after `time_ns`, or their count.
static inline size_t part_find_span(const struct part *part, int64_t time_ns)
{
    return span_find(part->spans.items, part->spans.count, time_ns);
}

static inline bool part_holds_time(const struct part *part, int64_t time_ns)
{
    size_t span = part_find_span(part, time_ns);
    return span < part->spans.count && part->spans.items[span].start_ns <= time_ns;
}

/// A zeroed cursor stands before the first sample.
struct sample_cursor {
    size_t part;
    size_t next;
    const struct sample *sample;
    int64_t count;       // How many samples the entry stands for.
    struct sample piece; // What one span of the window holds of a wait...
    size_t pieces;       // ...and how many of its pieces have been given.
};

/// For selection_next: gives the next piece of the timed entry before `cursor->next`.
bool selection_next_piece(const struct part *part, struct sample_cursor *cursor);

/// Moves to the next selected sample. Parts come in order, and so do the samples of each.
/// A window cuts waits, so `sample` lasts only until the next step.
static inline bool selection_next(const struct selection *selection, struct sample_cursor *cursor)
{
    for (; cursor->part < selection->parts.count; cursor->part++, cursor->next = 0) {
        const struct part *part = &selection->parts.items[cursor->part];
        while (cursor->next < part->table->samples.count) {
            const struct sample *sample = &part->table->samples.items[cursor->next++];
            if (!selection->keeps_thread[sample->thread] ||
                !selection->keeps_state[sample->state] ||
                (selection->keeps_stack != NULL && !selection->keeps_stack[sample->stack.index])) {
                continue;
            }
            if (selection->has_window && table_entry_is_timed(part->table, sample)) {
                if (selection_next_piece(part, cursor)) {
                    return true;
                }
            } else if (!selection->has_window || part_holds_time(part, sample->time_ns)) {
                cursor->sample = sample;
                cursor->count = table_count_at(part->table, cursor->next - 1);
                return true;
            }
        }
    }
    return false;
}
