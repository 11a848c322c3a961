// The one model that every input becomes. Importers fill it through profile/builder.h; after
// loading it is const. In each table of ids, entry 0 stands for "none" or "unknown".
#pragma once

#include "base/error.h"
#include "base/string_table.h"
#include "base/unit.h"
#include "base/warning.h"
#include "profile/stack.h"

typedef struct {
    uint32_t index;
} image_id;
typedef struct {
    uint32_t index;
} function_id;
typedef struct {
    uint32_t index;
} process_id;
typedef struct {
    uint32_t index;
} thread_id;

/// For a time, pid or number that the input does not give.
#define UNKNOWN INT64_C(-1)
/// No time lies beyond this (about 36 years), so sums of a few times cannot overflow.
#define MAX_TIME_NS (INT64_C(1) << 60)

/// The name of the frame that stands for a part of a stack that the file lost.
#define UNRESOLVED_NAME "[unresolved reference]"

/// A binary as one process loaded it.
struct image {
    string_id name;
    string_id path;
    string_id build_id; // A UUID or build id, as text.
    string_id architecture;
    uint64_t load_address;
};

struct function {
    string_id name; // Demangled.
    string_id module;
    bool is_unnamed; // `name` is only an address.
};

enum frame_flags {
    FRAME_INLINED = 1,  // The input marks it as inlined.
    FRAME_EXPANDED = 2, // An inlined call that we found in symbols; its caller is the next frame.
    FRAME_KERNEL = 4,
};

struct frame {
    uint64_t address; // As the process saw it; 0 if unknown.
    function_id function;
    image_id image;
    string_id file;
    uint32_t line : 28; // 0 if unknown.
    uint32_t flags : 4;
};

#define MAX_LINE ((1U << 28) - 1)

struct process {
    uint32_t origin;
    int64_t pid;
    string_id name;
    bool is_child_of_target;
};

struct thread {
    process_id process;
    bool has_tid; // Else it holds what is known only by its process.
    bool is_main;
    uint64_t tid;
    string_id name;
};

#define MAX_THREAD_INDEX ((1U << 26) - 1)

enum thread_state { STATE_RUNNING, STATE_RUNNABLE, STATE_BLOCKED };

/// Recordings store these numbers.
enum wait_kind {
    WAIT_UNKNOWN,
    WAIT_MUTEX,
    WAIT_LOCK,      // Any other lock.
    WAIT_CONDITION, // A condition variable, semaphore or barrier.
    WAIT_SLEEP,
    WAIT_JOIN,
    WAIT_CHILD,
    WAIT_IO,
    WAIT_POLL, // For any of several events.
    WAIT_SIGNAL,
    WAIT_PAGE_FAULT,
    WAIT_KINDS
};

#define MAX_WAIT_KIND 15U

struct sample {
    int64_t time_ns; // From the start of the run.
    int64_t weight;  // Never negative.
    stack_id stack;
    uint32_t thread : 26;
    uint32_t state : 2;
    uint32_t wait_kind : 4; // Of a blocked thread.
};

/// Of two tables of one recording, reports read the one that comes first here.
enum table_rank {
    RANK_TIME,
    RANK_CYCLES,
    RANK_COUNTERS,
    RANK_RAW_SAMPLES,
    RANK_THREAD_STATES,
    RANK_OTHER
};

/// A table of the input. One without stacks keeps only its name and its number of rows.
struct table {
    string_id name;
    uint32_t run;      // Index into `runs`.
    int64_t row_count; // UNKNOWN if the table was only listed, not read.
    bool has_stacks;
    bool has_signposts; // They were recorded and read, even if there are none.

    enum table_rank rank;
    enum unit unit;
    bool has_times;
    bool has_counts;   // False if the input does not say how many samples a weight rests on.
    bool is_wall_time; // Waiting threads are sampled too, and cannot be told from running ones.
    /// An entry of a waiting thread is no sample but a wait, from its time for as long as its
    /// weight.
    bool has_timed_waits;
    bool lacks_period; // Rows weigh 1 until the run's sample period is known.
    ARRAY(struct sample) samples;
    ARRAY(int64_t) counts; // For aggregated input: the samples behind each entry. Else empty.
    int64_t weight;        // Of all samples.
};

enum interval_kind { INTERVAL_HANG, INTERVAL_HITCH, INTERVAL_THERMAL };

struct interval {
    enum interval_kind kind;
    uint32_t run;
    int64_t start_ns;
    int64_t end_ns;
    thread_id thread;
    string_id name; // The type of hang, the cause of a hitch, or the thermal state.
};

/// The id that Apple's programs give to intervals that never overlap. It ties nothing together.
#define SIGNPOST_ID_EXCLUSIVE UINT64_C(0xEEEEB0B5B2B2EEEE)
#define POINTS_OF_INTEREST "PointsOfInterest"

/// Importers add the first four. Linking joins each begin with its end, so in a loaded profile a
/// begin is an interval that never ended, and an end is one whose begin is missing.
enum signpost_kind {
    SIGNPOST_INTERVAL,
    SIGNPOST_EVENT,
    SIGNPOST_BEGIN,
    SIGNPOST_END,
    SIGNPOST_OVERLAPPING, // Another was open under the same id, so its end is a guess.
};

/// Among whom a begin looks for its end.
enum signpost_scope { SCOPE_PROCESS, SCOPE_THREAD, SCOPE_SYSTEM };

struct signpost {
    int64_t start_ns;
    int64_t end_ns; // The same as `start_ns` for an event, a begin and an end.
    uint64_t id;    // 0 if there is none.
    uint32_t run;
    /// Differs between tables, and between copies of a table: what two sources hold counts once.
    uint32_t source;
    thread_id thread;
    thread_id end_thread;
    string_id subsystem;
    string_id category;
    string_id name;
    string_id message; // Arguments stand in it as key=value, or as key="a value".
    string_id end_message;
    uint8_t kind;
    uint8_t scope;
    bool is_from_interval_table; // Instruments has paired it, or tried to.
};

/// How a run was recorded, as far as the input says.
struct conditions {
    int64_t duration_ns;
    int64_t sample_period_ns;
    int64_t target_pid;
    int64_t core_count;
    int64_t load_hundredths; // The load average at the start. Known only with `sampler`.
    string_id target_name;
    string_id target_path;
    string_id template_name;
    string_id recorder; // Such as "Instruments 16.0".
    string_id sampler;  // "perf" or "timer", in a recording of ours.
    string_id platform;
    string_id os_version;
    string_id model;
    bool is_attached; // The target ran before the recording began.
    bool samples_waiting_threads;
    bool has_exact_leaves; // Of an Instruments that does not yet store a leaf's address plus one.
};

struct run {
    uint32_t origin;
    uint32_t number;
    uint32_t position; // Among the runs of its trace, from 1. An export names its run by this.
    /// Runs from several files can be tables of one recording. This is the first such run's index.
    uint32_t recording;
    uint32_t cores_seen; // One more than the highest core that a sample names.
    bool is_toc;         // It describes a run whose data is in other files.
    struct conditions conditions;
};

/// A file that was read.
struct origin {
    string_id name;
    const char *format;
    bool repeats_runs; // Its runs are repeats of one measurement, and a comparison takes them all.
};

struct profile {
    struct string_table strings;
    ARRAY(struct origin) origins;
    ARRAY(struct run) runs;
    ARRAY(struct table) tables;
    ARRAY(struct interval) intervals;
    ARRAY(struct signpost) signposts; // Once linked: by recording, then start, the longest first.
    ARRAY(struct heap) heaps;         // See profile/heap.h.
    ARRAY(struct process) processes;
    ARRAY(struct thread) threads;
    ARRAY(struct image) images;
    ARRAY(struct function) functions;
    ARRAY(struct frame) frames;
    struct stack_table stacks;
    struct warning_list warnings;

    struct hash_index process_index;
    struct hash_index thread_index;
    struct hash_index image_index;
    struct hash_index function_index;
    struct hash_index frame_index;
};

void profile_init(struct profile *profile);
void profile_deinit(struct profile *profile);
/// Verifies every id and bound. A failure is an importer's mistake: tests and fuzzers call this.
MUST_USE bool profile_check(const struct profile *profile, struct error *err);

static inline struct str profile_str(const struct profile *profile, string_id id)
{
    return string_table_get(&profile->strings, id);
}

static inline const char *profile_text(const struct profile *profile, string_id id)
{
    return profile_str(profile, id).chars;
}

static inline const struct function *profile_function_of(const struct profile *profile,
                                                         frame_id frame)
{
    return &profile->functions.items[profile->frames.items[frame.index].function.index];
}

static inline const struct process *profile_process_of(const struct profile *profile,
                                                       uint32_t thread)
{
    return &profile->processes.items[profile->threads.items[thread].process.index];
}

static inline const char *profile_file_of(const struct profile *profile, uint32_t run)
{
    return profile_text(profile, profile->origins.items[profile->runs.items[run].origin].name);
}

/// True if the entry lasts from its time for as long as its weight.
static inline bool table_entry_is_timed(const struct table *table, const struct sample *sample)
{
    return table->has_timed_waits &&
           (sample->state != STATE_RUNNING || table->rank == RANK_THREAD_STATES);
}

/// How many samples entry `index` of the table stands for.
static inline int64_t table_count_at(const struct table *table, size_t index)
{
    return table->counts.count == 0 ? 1 : table->counts.items[index];
}
