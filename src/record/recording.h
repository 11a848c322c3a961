// One run while it is recorded: its processes, threads and stacks. The samplers and the channel's
// handlers feed it in the order of time, so what it knows of a process is what held then.
#pragma once

#include "profile/profile.h"
#include "record/journal.h"

enum { WAIT_BUCKETS = 8 };

struct traced_process {
    pid_t pid;
    const char *path; // Of its executable. Empty until known.
    bool awaits_path; // It has just called exec, and the next mapping is its executable.
    struct space space;
    bool may_be_stale;    // We may not have heard of all of its mappings.
    int64_t refreshed_ns; // When its space was last read from /proc.
};

/// Where a thread waits, and for what.
struct wait_site {
    uint32_t stack;
    enum wait_kind kind;
    int64_t seen_ns; // 0 if nobody has looked.
};

struct wait {
    int64_t start_ns;
    int64_t length_ns;
    int64_t count;
    struct wait_site site;
};

/// A thread's counters, as /proc gave them at one time.
struct schedule {
    int64_t polled_ns;
    uint64_t cpu_ns;
    uint64_t runnable_ns;
    uint64_t turns; // On a core. 0 if the kernel keeps no such counters.
};

enum traced_state { TRACED_UNKNOWN, TRACED_RUNNING, TRACED_RUNNABLE, TRACED_BLOCKED, TRACED_ENDED };

struct traced_thread {
    uint32_t id; // In the file.
    pid_t tid;
    struct traced_process *process;
    char name[16];
    bool is_listed;
    bool is_in_exec;
    uint32_t last_stack; // Of its latest sample.

    // See record/waits.h.
    enum traced_state state;
    int64_t since_ns;
    int64_t written_ns; // How far its present wait is in the file.
    struct wait_site site;
    struct wait brief_runnable;
    struct wait unseen[WAIT_BUCKETS];
    struct wait_site recent[WAIT_BUCKETS];

    int64_t unsampled_ns; // CPU time that no sample stands for yet.
    int64_t timer_ns;     // CPU time that the timer sampler has reported.
    struct schedule schedule;
};

enum marker_id { MARK_KERNEL, MARK_KERNEL_UNSAMPLED, MARK_UNSAMPLED, MARK_INCOMPLETE, MARKS };

/// Times are those of CLOCK_MONOTONIC, until recording_time makes them the file's.
struct recording {
    struct journal journal;
    struct binary_set *binaries;
    int64_t start_ns;
    int64_t period_ns;
    pid_t target;
    bool has_new_target; // The conditions need writing.
    bool is_preloaded;   // The timer sampler has spoken.
    int64_t cpu_ns;      // Of all samples.
    bool wants_allocs;
    bool has_allocs; // The allocation tracer has spoken.
    uint64_t allocs_interval_bytes;
    int64_t gaps[TGIST_GAP_KINDS];

    struct key_table pids;
    ARRAY(struct traced_process *) processes; // The latest with each pid.
    struct key_table tids;
    ARRAY(struct traced_thread *) threads;
    ARRAY(struct traced_thread *) live; // May still hold some that have ended.
    uint32_t thread_count;

    struct hash_index place_index;
    ARRAY(struct place) places;
    struct key_table stacks;
    struct call_list calls;
    struct buffer scratch;
    struct buffer stack_bytes;
    struct arena arena;
};

void recording_deinit(struct recording *recording);

/// Where records for the file go: see format/tgist/writer.h.
static inline struct buffer *recording_out(struct recording *recording)
{
    return &recording->journal.pending.records;
}

static inline uint64_t recording_time(const struct recording *recording, int64_t time_ns)
{
    return (uint64_t)LARGER(time_ns - recording->start_ns, 0);
}

// Processes and threads. They live as long as the recording.

struct traced_process *recording_process(struct recording *recording, pid_t pid);
/// Starts `pid` as a copy of `parent`.
void recording_fork(struct recording *recording, pid_t pid, pid_t parent);
void recording_name_process(struct recording *recording, struct traced_process *process,
                            struct str path);
/// Reads the process's executable and mappings from /proc, as they are now.
void recording_read_process(struct recording *recording, struct traced_process *process);
/// Gives NULL for a thread that was never seen.
struct traced_thread *recording_find_thread(const struct recording *recording, pid_t tid);
/// Adds the thread if it is new. A `tid` of 0 stands for the process as a whole.
struct traced_thread *recording_thread(struct recording *recording, pid_t pid, pid_t tid);
/// The same, and counts it as live even if it had ended.
struct traced_thread *recording_live_thread(struct recording *recording, pid_t pid, pid_t tid);
void recording_name_thread(struct recording *recording, struct traced_thread *thread,
                           struct str name);

// Stacks. Each function gives an id in the file; 0 is no stack.

/// From return addresses, leaf first, as the process saw them.
uint32_t recording_stack(struct recording *recording, struct traced_process *process,
                         const uint64_t *addresses, size_t count, bool is_complete);
/// Unwinds into `recording->calls`. Returns whether that reached the root.
bool recording_unwind(struct recording *recording, struct traced_process *process,
                      const struct registers *registers, struct stack_copy *stack);
/// From `recording->calls`.
uint32_t recording_unwound_stack(struct recording *recording, bool is_complete);
/// `caller` with one more frame.
uint32_t recording_mark(struct recording *recording, uint32_t caller, enum marker_id marker);

/// Writes CPU time that `count` samples stand for.
void recording_sample(struct recording *recording, struct traced_thread *thread, int64_t time_ns,
                      int64_t weight_ns, uint32_t stack, int64_t count);
/// Writes CPU time without a sample, under MARK_KERNEL_UNSAMPLED or MARK_UNSAMPLED.
void recording_unsampled(struct recording *recording, struct traced_thread *thread, int64_t time_ns,
                         int64_t weight_ns, enum marker_id marker);
