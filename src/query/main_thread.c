#include "query/main_thread.h"

/// The time before a launched process first ran is the recorder's, not the program's.
static int64_t time_before_launch(const struct selection *selection, const struct part *part)
{
    const struct profile *profile = selection->profile;
    int64_t first_ns = part->length_ns;
    for (size_t i = 0; i < part->table->samples.count; i++) {
        const struct sample *sample = &part->table->samples.items[i];
        if (sample->time_ns < first_ns &&
            selection->keeps_process[profile->threads.items[sample->thread].process.index]) {
            first_ns = sample->time_ns;
        }
    }
    struct part before = *part;
    before.length_ns = first_ns;
    return part->run->conditions.is_attached ? 0 : part_window_ns(&before);
}

struct main_thread_load main_thread_load(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    struct main_thread_load load = {0};
    size_t main_threads = 0;
    for (size_t i = 0; i < profile->threads.count; i++) {
        if (profile->threads.items[i].is_main && selection->thread_samples[i] > 0) {
            load.cpu_ns += selection->thread_weights[i];
            main_threads++;
        }
    }
    if (selection->unit != UNIT_NS || !selection->has_times || selection->is_wall_time ||
        selection->keeps_stack != NULL || main_threads != selection->parts.count) {
        return (struct main_thread_load){0};
    }
    for (size_t i = 0; i < selection->parts.count; i++) {
        const struct part *part = &selection->parts.items[i];
        int64_t window_ns = part_window_ns(part) - time_before_launch(selection, part);
        load.window_ns = SMALLER(load.window_ns + window_ns, MAX_TIME_NS);
    }
    return load;
}
