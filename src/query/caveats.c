#include "query/caveats.h"

#include "base/memory.h"
#include "query/intervals.h"

/// A simulator's system, or an app installed in one.
static bool is_simulator_path(struct str path)
{
    static const char *const parts[] = {".simruntime/", "/RuntimeRoot/", "/CoreSimulator/Devices/",
                                        "/CoreSimulator/Volumes/", NULL};
    return str_contains_any(path, parts);
}

/// A recording of a whole Mac can hold a simulator that the selected process has no part in.
static bool runs_simulator_code(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    CLEANUP(memory_release) uint8_t *image_marks = memory_allocate(profile->images.count, 1);
    bool has_any = false;
    for (size_t i = 1; i < profile->images.count; i++) {
        image_marks[i] = is_simulator_path(profile_str(profile, profile->images.items[i].path));
        has_any |= image_marks[i] != 0;
    }
    if (!has_any) {
        return false;
    }
    CLEANUP(memory_release) uint8_t *frame_marks = memory_allocate(profile->frames.count, 1);
    for (size_t i = 1; i < profile->frames.count; i++) {
        frame_marks[i] = image_marks[profile->frames.items[i].image.index];
    }
    CLEANUP(memory_release) uint8_t *marks = stack_gather_marks(&profile->stacks, frame_marks);
    for (struct sample_cursor at = {0}; selection_next(selection, &at);) {
        if (marks[at.sample->stack.index] != 0) {
            return true;
        }
    }
    return false;
}

static void warn_of_simulator(struct selection *selection)
{
    const struct profile *profile = selection->profile;
    bool is_named = false;
    for (size_t i = 0; i < selection->parts.count; i++) {
        const struct conditions *conditions = &selection->parts.items[i].run->conditions;
        is_named |= str_contains(profile_str(profile, conditions->platform), "Simulator") ||
                    str_contains(profile_str(profile, conditions->model), "Simulator") ||
                    is_simulator_path(profile_str(profile, conditions->target_path));
    }
    if (is_named || runs_simulator_code(selection)) {
        warning_add(&selection->warnings, SEVERITY_WARNING, "simulator",
                    "this ran in a simulator, on the Mac's processor and memory; measure on a "
                    "device before you trust these figures");
    }
}

/// The system slows down from Serious on. Fair is the state before it.
static void warn_of_heat(struct selection *selection)
{
    static const char *const states[] = {"Critical", "Serious", "Fair"};
    CLEANUP(array_deinit) struct interval_list intervals = {0};
    intervals_select(selection, INTERVAL_THERMAL, &intervals);
    for (size_t s = 0; s < COUNT_OF(states); s++) {
        for (size_t i = 0; i < intervals.count; i++) {
            if (!str_is(profile_str(selection->profile, intervals.items[i].name), states[s])) {
                continue;
            }
            bool is_throttled = s + 1 < COUNT_OF(states);
            warning_add(&selection->warnings, is_throttled ? SEVERITY_WARNING : SEVERITY_NOTE,
                        is_throttled ? "thermal_throttling" : "thermal_warm",
                        "the thermal state was %s from %s, so the device %s; let it cool and "
                        "record again",
                        states[s], unit_format_seconds(intervals.items[i].start_ns).chars,
                        is_throttled ? "was throttled" : "was warm and may have slowed down");
            return;
        }
    }
}

/// True if waiting threads were sampled, and no sample says that it is of one.
static bool hides_waiting(const struct part *part)
{
    if (part->table->is_wall_time || !part->run->conditions.samples_waiting_threads) {
        return part->table->is_wall_time;
    }
    for (size_t i = 0; i < part->table->samples.count; i++) {
        if (part->table->samples.items[i].state != STATE_RUNNING) {
            return false;
        }
    }
    return true;
}

static void warn_of_waiting(struct selection *selection)
{
    for (size_t i = 0; i < selection->parts.count; i++) {
        if (hides_waiting(&selection->parts.items[i])) {
            warning_add(&selection->warnings, SEVERITY_WARNING, "waiting_threads",
                        "waiting threads were sampled too and are not marked, so the weight is not "
                        "CPU time: a heavy function may only be waiting");
            return;
        }
    }
    if (selection->query->metric == METRIC_WALL) {
        warning_add(&selection->warnings, SEVERITY_NOTE, "waiting_threads",
                    "--metric wall includes waiting threads, so the weight is not CPU time");
    }
}

void caveats_add(struct selection *selection)
{
    warn_of_simulator(selection);
    warn_of_heat(selection);
    warn_of_waiting(selection);
}
