#include "profile/builder.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/number.h"

/// No entry of aggregated input stands for more samples, so that counts add up without overflow.
#define MAX_COUNT (INT64_C(1) << 40)

enum { FRAME_BATCH = 64 };

static uint32_t newest_origin(const struct profile *profile)
{
    return (uint32_t)profile->origins.count - 1;
}

void profile_add_origin(struct profile *profile, const char *name, const char *format)
{
    ARRAY_PUSH(&profile->origins, (struct origin){profile_intern(profile, str_from(name)), format});
}

bool profile_add_run(struct profile *profile, uint32_t number, uint32_t *run, struct error *err)
{
    if (profile->runs.count == MAX_RUNS) {
        return error_set(err, ERROR_INPUT, "there are more than the limit of %d runs", MAX_RUNS);
    }
    *run = (uint32_t)profile->runs.count;
    ARRAY_PUSH(&profile->runs, (struct run){.origin = newest_origin(profile),
                                            .number = number,
                                            .position = number,
                                            .recording = *run,
                                            .conditions = {.duration_ns = UNKNOWN,
                                                           .sample_period_ns = UNKNOWN,
                                                           .target_pid = UNKNOWN,
                                                           .core_count = UNKNOWN}});
    return true;
}

bool profile_add_table(struct profile *profile, uint32_t run, struct str name, uint32_t *table,
                       struct error *err)
{
    if (profile->tables.count == MAX_TABLES) {
        return error_set(err, ERROR_INPUT, "there are more than the limit of %d tables",
                         MAX_TABLES);
    }
    *table = (uint32_t)profile->tables.count;
    string_id id = profile_intern(profile, name);
    ARRAY_PUSH(&profile->tables, (struct table){.name = id, .run = run, .has_counts = true});
    return true;
}

process_id profile_intern_process(struct profile *profile, int64_t pid, struct str name)
{
    struct process process = {newest_origin(profile), pid, profile_intern(profile, name)};
    uint64_t hash =
        hash_mix(hash_mix(process.origin, (uint64_t)pid), pid == UNKNOWN ? process.name.index : 0);
    struct hash_probe probe = hash_index_probe(&profile->process_index, hash);
    for (uint32_t i = 0; hash_index_next(&profile->process_index, &probe, &i);) {
        struct process *known = &profile->processes.items[i];
        if (known->origin == process.origin && known->pid == pid &&
            (pid != UNKNOWN || known->name.index == process.name.index)) {
            known->name = known->name.index == 0 ? process.name : known->name;
            return (process_id){i};
        }
    }
    hash_index_insert(&profile->process_index, probe, profile->processes.count);
    ARRAY_PUSH(&profile->processes, process);
    return (process_id){(uint32_t)profile->processes.count - 1};
}

static uint64_t thread_key(const struct thread *thread)
{
    return thread->has_tid ? thread->tid : thread->name.index;
}

thread_id profile_intern_thread(struct profile *profile, struct thread thread)
{
    uint64_t hash = hash_mix(hash_mix(1, thread.process.index), thread_key(&thread));
    struct hash_probe probe = hash_index_probe(&profile->thread_index, hash);
    for (uint32_t i = 0; hash_index_next(&profile->thread_index, &probe, &i);) {
        struct thread *known = &profile->threads.items[i];
        if (known->process.index == thread.process.index && known->has_tid == thread.has_tid &&
            thread_key(known) == thread_key(&thread)) {
            known->name = known->name.index == 0 ? thread.name : known->name;
            known->is_main |= thread.is_main;
            return (thread_id){i};
        }
    }
    hash_index_insert(&profile->thread_index, probe, profile->threads.count);
    ARRAY_PUSH(&profile->threads, thread);
    return (thread_id){(uint32_t)profile->threads.count - 1};
}

image_id profile_intern_image(struct profile *profile, struct image image)
{
    if (image.name.index == 0) {
        image.name = profile_intern(profile, str_base_name(profile_str(profile, image.path)));
    }
    struct hash_probe probe =
        hash_index_probe(&profile->image_index, hash_bytes(&image, sizeof image));
    for (uint32_t i = 0; hash_index_next(&profile->image_index, &probe, &i);) {
        if (memcmp(&profile->images.items[i], &image, sizeof image) == 0) {
            return (image_id){i};
        }
    }
    hash_index_insert(&profile->image_index, probe, profile->images.count);
    ARRAY_PUSH(&profile->images, image);
    return (image_id){(uint32_t)profile->images.count - 1};
}

static uint64_t hash_function(string_id name, string_id module)
{
    return hash_mix(1, key_pair(name.index, module.index));
}

function_id profile_intern_function(struct profile *profile, string_id name, string_id module)
{
    struct function function = {name, module, false};
    uint64_t hash = hash_function(name, module);
    struct hash_probe probe = hash_index_probe(&profile->function_index, hash);
    for (uint32_t i = 0; hash_index_next(&profile->function_index, &probe, &i);) {
        const struct function *known = &profile->functions.items[i];
        if (known->name.index == function.name.index && known->module.index == module.index) {
            return (function_id){i};
        }
    }
    uint64_t address = 0;
    struct str text = profile_str(profile, name);
    function.is_unnamed = str_starts_with(text, "0x") && number_parse_hex(text, &address);
    hash_index_insert(&profile->function_index, probe, profile->functions.count);
    ARRAY_PUSH(&profile->functions, function);
    return (function_id){(uint32_t)profile->functions.count - 1};
}

function_id profile_intern_address(struct profile *profile, uint64_t address, string_id module)
{
    char name[sizeof "0x" + 16];
    snprintf(name, sizeof name, "0x%" PRIx64, address);
    return profile_intern_function(profile, profile_intern(profile, str_from(name)), module);
}

frame_id profile_intern_frame(struct profile *profile, struct frame frame)
{
    _Static_assert(sizeof frame == 24, "a frame is hashed and compared as bytes: no padding");
    struct hash_probe probe =
        hash_index_probe(&profile->frame_index, hash_bytes(&frame, sizeof frame));
    for (uint32_t i = 0; hash_index_next(&profile->frame_index, &probe, &i);) {
        if (memcmp(&profile->frames.items[i], &frame, sizeof frame) == 0) {
            return (frame_id){i};
        }
    }
    hash_index_insert(&profile->frame_index, probe, profile->frames.count);
    ARRAY_PUSH(&profile->frames, frame);
    return (frame_id){(uint32_t)profile->frames.count - 1};
}

/// The entry that a search for `hash` would look at first.
static bool likely_entry(struct hash_index *index, uint64_t hash, uint32_t *found)
{
    struct hash_probe probe = hash_index_probe(index, hash);
    return hash_index_next(index, &probe, found);
}

static void prefetch_names(struct string_table *table, const struct named_frame *frames,
                           size_t count)
{
    uint64_t hashes[FRAME_BATCH];
    uint32_t entries[FRAME_BATCH];
    size_t known = 0;
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_bytes(frames[i].name.chars, frames[i].name.length);
        hash_index_prefetch(&table->index, hashes[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (likely_entry(&table->index, hashes[i], &entries[known])) {
            __builtin_prefetch(&table->strings.items[entries[known++]]);
        }
    }
    for (size_t i = 0; i < known; i++) {
        struct str name = table->strings.items[entries[i]];
        __builtin_prefetch(name.chars);
        __builtin_prefetch(name.chars + name.length);
    }
}

/// Each step starts loading what the next will read, for all the frames at once.
static void intern_frame_batch(struct profile *profile, const struct named_frame *named,
                               size_t count, frame_id *ids)
{
    struct function functions[FRAME_BATCH];
    struct frame frames[FRAME_BATCH];
    prefetch_names(&profile->strings, named, count);
    for (size_t i = 0; i < count; i++) {
        functions[i].name = profile_intern(profile, named[i].name);
        functions[i].module = profile->images.items[named[i].frame.image.index].name;
        hash_index_prefetch(&profile->function_index,
                            hash_function(functions[i].name, functions[i].module));
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t entry = 0;
        if (likely_entry(&profile->function_index,
                         hash_function(functions[i].name, functions[i].module), &entry)) {
            __builtin_prefetch(&profile->functions.items[entry]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        frames[i] = named[i].frame;
        frames[i].function =
            profile_intern_function(profile, functions[i].name, functions[i].module);
        hash_index_prefetch(&profile->frame_index, hash_bytes(&frames[i], sizeof frames[i]));
    }
    for (size_t i = 0; i < count; i++) {
        ids[i] = profile_intern_frame(profile, frames[i]);
    }
}

void profile_intern_named_frames(struct profile *profile, const struct named_frame *frames,
                                 size_t count, frame_id *ids)
{
    for (size_t i = 0; i < count; i += FRAME_BATCH) {
        intern_frame_batch(profile, frames + i, SMALLER(count - i, FRAME_BATCH), ids + i);
    }
}

frame_id profile_unresolved_frame(struct profile *profile)
{
    string_id name = profile_intern(profile, STR(UNRESOLVED_NAME));
    function_id function = profile_intern_function(profile, name, (string_id){0});
    return profile_intern_frame(profile, (struct frame){.function = function});
}

bool table_add_sample(struct table *table, struct sample sample, int64_t count, struct error *err)
{
    if (sample.weight < 0 || count < 0 || count > MAX_COUNT ||
        __builtin_add_overflow(table->weight, sample.weight, &table->weight)) {
        return error_set(err, ERROR_INPUT,
                         "a weight is negative or too large to add up, so the file is damaged");
    }
    if (count != 1 || table->counts.count > 0) {
        while (table->counts.count < table->samples.count) {
            ARRAY_PUSH(&table->counts, 1);
        }
        ARRAY_PUSH(&table->counts, count);
    }
    ARRAY_PUSH(&table->samples, sample);
    return true;
}

void profile_seal(struct profile *profile)
{
    stack_table_seal(&profile->stacks);
    hash_index_deinit(&profile->process_index);
    hash_index_deinit(&profile->thread_index);
    hash_index_deinit(&profile->image_index);
    hash_index_deinit(&profile->function_index);
    hash_index_deinit(&profile->frame_index);
}
