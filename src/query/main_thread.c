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

/// True if the part has samples, selected or not, of exactly one kept main thread.
static bool has_main_thread(const struct selection *selection, const struct part *part)
{
    uint32_t found = 0;
    for (size_t i = 0; i < part->table->samples.count; i++) {
        uint32_t thread = part->table->samples.items[i].thread;
        if (selection_is_main(selection, thread) && selection->keeps_thread[thread]) {
            if (found != 0 && found != thread) {
                return false;
            }
            found = thread;
        }
    }
    return found != 0;
}

struct main_thread_load main_thread_load(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    struct main_thread_load load = {0};
    size_t main_threads = 0;
    for (size_t i = 0; i < profile->threads.count; i++) {
        if (selection_is_main(selection, (uint32_t)i) && selection->thread_samples[i] > 0) {
            load.cpu_ns += selection->thread_weights[i];
            main_threads++;
        }
    }
    // A main thread that waited throughout has no sample in the window.
    if (main_threads == 0 && selection->parts.count == 1) {
        main_threads = has_main_thread(selection, &selection->parts.items[0]);
    }
    if (!selection_is_cpu_time(selection) || !selection->has_times ||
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
