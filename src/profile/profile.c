#include "profile/profile.h"

#include "profile/builder.h"
#include "profile/heap.h"

void profile_init(struct profile *profile)
{
    *profile = (struct profile){0};
    stack_table_init(&profile->stacks);
    ARRAY_PUSH(&profile->processes, (struct process){.pid = UNKNOWN});
    ARRAY_EXTEND(&profile->threads, 1);
    ARRAY_EXTEND(&profile->images, 1);
    ARRAY_EXTEND(&profile->functions, 1);
    ARRAY_EXTEND(&profile->frames, 1);
}

void profile_deinit(struct profile *profile)
{
    profile_seal(profile);
    for (size_t i = 0; i < profile->tables.count; i++) {
        array_deinit(&profile->tables.items[i].samples);
        array_deinit(&profile->tables.items[i].counts);
    }
    profile_drop_heaps(profile, 0);
    array_deinit(&profile->heaps);
    string_table_deinit(&profile->strings);
    array_deinit(&profile->origins);
    array_deinit(&profile->runs);
    array_deinit(&profile->tables);
    array_deinit(&profile->intervals);
    array_deinit(&profile->signposts);
    array_deinit(&profile->processes);
    array_deinit(&profile->threads);
    array_deinit(&profile->images);
    array_deinit(&profile->functions);
    array_deinit(&profile->frames);
    stack_table_deinit(&profile->stacks);
    warning_list_deinit(&profile->warnings);
}

static bool is_time(int64_t ns)
{
    return ns >= 0 && ns <= MAX_TIME_NS;
}

static bool table_is_sound(const struct profile *profile, const struct table *table)
{
    uint64_t weight = 0;
    for (size_t i = 0; i < table->samples.count; i++) {
        struct sample sample = table->samples.items[i];
        if (sample.weight < 0 || !is_time(sample.time_ns) ||
            sample.stack.index >= profile->stacks.pieces.count ||
            sample.thread >= profile->threads.count) {
            return false;
        }
        weight += (uint64_t)sample.weight;
    }
    return weight == (uint64_t)table->weight && table->run < profile->runs.count &&
           (table->counts.count == 0 || table->counts.count == table->samples.count);
}

static bool piece_is_sound(const struct profile *profile, size_t index)
{
    const struct stack_piece *piece = &profile->stacks.pieces.items[index];
    bool sound = piece->parent.index < index && piece->frames[0].index != 0;
    for (size_t i = 0; i < STACK_PIECE_FRAMES; i++) {
        sound &= piece->frames[i].index < profile->frames.count;
    }
    return sound;
}

static bool frame_is_sound(const struct profile *profile, const struct frame *frame)
{
    return frame->function.index != 0 && frame->function.index < profile->functions.count &&
           frame->image.index < profile->images.count &&
           frame->file.index < string_table_size(&profile->strings);
}

static bool interval_is_sound(const struct profile *profile, const struct interval *interval)
{
    return is_time(interval->start_ns) && is_time(interval->end_ns) &&
           interval->start_ns <= interval->end_ns && interval->run < profile->runs.count &&
           interval->thread.index < profile->threads.count;
}

static bool signpost_is_sound(const struct profile *profile, const struct signpost *signpost)
{
    return is_time(signpost->start_ns) && is_time(signpost->end_ns) &&
           signpost->start_ns <= signpost->end_ns && signpost->run < profile->runs.count &&
           signpost->thread.index < profile->threads.count &&
           signpost->end_thread.index < profile->threads.count;
}

bool profile_check(const struct profile *profile, struct error *err)
{
    const char *broken = NULL;
    for (size_t i = 0; i < profile->tables.count; i++) {
        broken = table_is_sound(profile, &profile->tables.items[i]) ? broken : "table";
    }
    for (size_t i = 1; i < profile->stacks.pieces.count; i++) {
        broken = piece_is_sound(profile, i) ? broken : "stack";
    }
    for (size_t i = 1; i < profile->frames.count; i++) {
        broken = frame_is_sound(profile, &profile->frames.items[i]) ? broken : "frame";
    }
    for (size_t i = 0; i < profile->intervals.count; i++) {
        broken = interval_is_sound(profile, &profile->intervals.items[i]) ? broken : "interval";
    }
    for (size_t i = 0; i < profile->signposts.count; i++) {
        broken = signpost_is_sound(profile, &profile->signposts.items[i]) ? broken : "signpost";
    }
    for (size_t i = 0; i < profile->threads.count; i++) {
        broken =
            profile->threads.items[i].process.index < profile->processes.count ? broken : "thread";
    }
    for (size_t i = 0; i < profile->heaps.count; i++) {
        broken = heap_is_sound(profile, &profile->heaps.items[i]) ? broken : "heap";
    }
    return broken == NULL || error_set(err, ERROR_SYSTEM, "the profile has a broken %s", broken);
}
