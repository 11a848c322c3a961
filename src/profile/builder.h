// How importers fill a profile. Runs, processes and threads belong to the newest origin.
#pragma once

#include "profile/profile.h"

/// Limits on what one profile holds, far above real use.
enum { MAX_RUNS = 10000, MAX_TABLES = 100000 };

static inline string_id profile_intern(struct profile *profile, struct str text)
{
    return string_table_intern(&profile->strings, text);
}

void profile_add_origin(struct profile *profile, const char *name, const char *format);
/// Adds a run whose conditions are unknown, and gives its index.
MUST_USE bool profile_add_run(struct profile *profile, uint32_t number, uint32_t *run,
                              struct error *err);
/// Adds a table without rows, and gives its index.
MUST_USE bool profile_add_table(struct profile *profile, uint32_t run, struct str name,
                                uint32_t *table, struct error *err);

/// Processes are told apart by pid, or by name where `pid` is UNKNOWN. The first name stays.
process_id profile_intern_process(struct profile *profile, int64_t pid, struct str name);
/// Threads are told apart by process and tid, or by name where they have no tid.
thread_id profile_intern_thread(struct profile *profile, struct thread thread);
/// An image without a name takes it from its path.
image_id profile_intern_image(struct profile *profile, struct image image);
/// `name` is demangled already. One that is a hexadecimal address counts as no name.
function_id profile_intern_function(struct profile *profile, string_id name, string_id module);
/// The nameless function at `address`.
function_id profile_intern_address(struct profile *profile, uint64_t address, string_id module);
frame_id profile_intern_frame(struct profile *profile, struct frame frame);

/// A frame whose function is still text. The function's module is the name of the frame's image.
struct named_frame {
    struct str name; // Demangled.
    struct frame frame;
};

/// Interns names, functions and frames. In a large profile this is faster than one at a time.
void profile_intern_named_frames(struct profile *profile, const struct named_frame *frames,
                                 size_t count, frame_id *ids);
/// The frame that stands for what a file lost.
frame_id profile_unresolved_frame(struct profile *profile);

/// Adds an entry that stands for `count` samples. Fails if a sum would overflow.
MUST_USE bool table_add_sample(struct table *table, struct sample sample, int64_t count,
                               struct error *err);

/// Frees what only building needs. Nothing but strings and warnings can be added afterwards.
void profile_seal(struct profile *profile);
