// Trace-event JSON, for Perfetto and chrome://tracing: a flame chart for each thread, in which
// neighbouring samples with the same callers join, and a track for each kind of interval and
// each name of a signpost.
#include <inttypes.h>

#include "base/memory.h"
#include "export/exporter.h"
#include "export/stacks.h"
#include "export/words.h"
#include "query/names.h"
#include "query/signpost_arguments.h"
#include "render/writers.h"

/// Above every real id, for a process or thread whose own is unknown, too large or taken.
enum { FIRST_MADE_UP_ID = 2000000000 };

struct trace_writer {
    const struct view *view;
    const struct selection *selection;
    struct sink *out;
    struct sample_list samples;
    struct shown_stack stack;
    struct key_table pids;
    struct key_table tids;
    uint64_t *pid_of; // By process; 0 until it is named.
    struct arena arena;
    struct str *begin_texts; // By label: how an event that begins it starts.

    // The thread that is being written.
    struct buffer ids; // The middle of each of its events.
    struct index_list open;
};

static void writer_deinit(struct trace_writer *writer)
{
    array_deinit(&writer->samples);
    shown_stack_deinit(&writer->stack);
    key_table_deinit(&writer->pids);
    key_table_deinit(&writer->tids);
    arena_deinit(&writer->arena);
    buffer_deinit(&writer->ids);
    array_deinit(&writer->open);
}

/// Viewers join what has the same id, which two files can give to different threads.
static uint64_t claim_id(struct key_table *taken, uint64_t wanted)
{
    size_t count = taken->keys.count;
    if (wanted == 0 || wanted >= FIRST_MADE_UP_ID || key_table_intern(taken, wanted) != count) {
        key_table_intern(taken, wanted = FIRST_MADE_UP_ID + count);
    }
    return wanted;
}

/// Ends an event with its time, which the format has in microseconds.
static void append_time(struct buffer *out, uint64_t ns)
{
    export_append_number(out, ns / 1000);
    if (ns % 1000 != 0) {
        char fraction[] = {'.', (char)('0' + ns / 100 % 10), (char)('0' + ns / 10 % 10),
                           (char)('0' + ns % 10)};
        buffer_append(out, (struct str){fraction, sizeof fraction});
    }
    buffer_append_char(out, '}');
}

static void write_name(struct trace_writer *writer, const char *kind, uint64_t pid, uint64_t tid,
                       struct str name)
{
    struct buffer *out = &writer->out->pending;
    buffer_printf(out,
                  "{\"ph\":\"M\",\"name\":\"%s\",\"pid\":%" PRIu64 ",\"tid\":%" PRIu64
                  ",\"args\":{\"name\":",
                  kind, pid, tid);
    json_append_string(out, name);
    buffer_append_text(out, "}}");
}

static void start_thread(struct trace_writer *writer, uint32_t index)
{
    const struct profile *profile = writer->selection->profile;
    const struct thread *thread = &profile->threads.items[index];
    const struct process *process = profile_process_of(profile, index);
    uint64_t *pid = &writer->pid_of[thread->process.index];
    CLEANUP(buffer_deinit) struct buffer name = {0};
    if (*pid == 0) {
        *pid = claim_id(&writer->pids, (uint64_t)process->pid);
        buffer_append(&name, process->name.index != 0 ? profile_str(profile, process->name)
                                                      : export_title(writer->selection));
        buffer_append_text(&name, writer->selection->has_times ? "" : " (by weight, not by time)");
        write_name(writer, "process_name", *pid, 0, buffer_str(&name));
        buffer_append_text(&writer->out->pending, ",\n");
    }
    uint64_t tid = claim_id(&writer->tids, thread->has_tid ? thread->tid : 0);
    name.length = writer->ids.length = 0;
    names_append_thread(profile, index, &name);
    write_name(writer, "thread_name", *pid, tid, buffer_str(&name));
    buffer_printf(&writer->ids, ",\"pid\":%" PRIu64 ",\"tid\":%" PRIu64 ",\"ts\":", *pid, tid);
}

static struct str begin_text(struct trace_writer *writer, uint32_t index)
{
    struct str *known = &writer->begin_texts[index];
    if (known->length == 0) {
        const struct label *label = &writer->view->labels.items[index];
        CLEANUP(buffer_deinit) struct buffer text = {0};
        buffer_append_text(&text, ",\n{\"ph\":\"B\",\"name\":");
        json_append_string(&text, str_from(label->full_name));
        if (label->module[0] != '\0') {
            buffer_append_text(&text, ",\"cat\":");
            json_append_string(&text, str_from(label->module));
        }
        *known = (struct str){arena_copy(&writer->arena, buffer_str(&text)), text.length};
    }
    return *known;
}

/// Ends the open slices that are not among `frames`, and begins the others of those.
static void move_to(struct trace_writer *writer, const struct shown_frame *frames, size_t depth,
                    uint64_t time_ns)
{
    struct buffer *out = &writer->out->pending;
    struct index_list *open = &writer->open;
    size_t ids_length = writer->ids.length;
    append_time(&writer->ids, time_ns);
    size_t shared = 0;
    while (shared < SMALLER(depth, open->count) && open->items[shared] == frames[shared].label) {
        shared++;
    }
    for (; open->count > shared; open->count--) {
        buffer_append(out, STR(",\n{\"ph\":\"E\""));
        buffer_append(out, buffer_str(&writer->ids));
    }
    for (size_t i = shared; i < depth; i++) {
        buffer_append(out, begin_text(writer, frames[i].label));
        buffer_append(out, buffer_str(&writer->ids));
        ARRAY_PUSH(open, frames[i].label);
    }
    writer->ids.length = ids_length;
    sink_drain(writer->out);
}

/// A weight in time is the sample's length. Of other weights, a sample with a time lasts up to the
/// next, but at most a millisecond, and one without lasts a microsecond for each unit.
static uint64_t length_of(const struct selection *selection, const struct sample *sample,
                          bool is_last)
{
    if (selection->unit == UNIT_NS) {
        return (uint64_t)sample->weight;
    }
    if (selection->has_times) {
        return (uint64_t)SMALLER(is_last ? NS_PER_MS : sample[1].time_ns - sample->time_ns,
                                 NS_PER_MS);
    }
    return (uint64_t)sample->weight * (selection->weight < INT64_MAX / NS_PER_US ? NS_PER_US : 1);
}

static void write_thread(struct trace_writer *writer, const struct sample *samples, size_t count)
{
    start_thread(writer, samples->thread);
    uint64_t end_ns = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t length_ns = length_of(writer->selection, &samples[i], i + 1 == count);
        uint64_t time_ns = writer->selection->has_times ? (uint64_t)samples[i].time_ns : 0;
        // Timers jitter, so a sample that is a little late follows the one before it directly.
        if (i == 0 || time_ns > end_ns + length_ns / 2) {
            move_to(writer, NULL, 0, end_ns);
            end_ns = time_ns;
        }
        shown_stack_set(&writer->stack, &samples[i]);
        move_to(writer, writer->stack.frames.items, writer->stack.frames.count, end_ns);
        end_ns += length_ns;
    }
    move_to(writer, NULL, 0, end_ns);
}

static bool overlaps(const struct part *part, const struct interval *interval)
{
    for (size_t i = 0; i < part->spans.count; i++) {
        struct span span = part->spans.items[i];
        if (interval->start_ns < span.end_ns && interval->end_ns > span.start_ns) {
            return true;
        }
    }
    return false;
}

/// An interval can come from another file than the samples, so its process is known by its pid.
static bool is_selected(const struct trace_writer *writer, const struct interval *interval)
{
    const struct selection *selection = writer->selection;
    const struct profile *profile = selection->profile;
    int64_t pid = profile_process_of(profile, interval->thread.index)->pid;
    uint32_t number = 0;
    if (pid > 0 && !key_table_find(&writer->pids, (uint64_t)pid, &number)) {
        return false;
    }
    for (size_t i = 0; i < selection->parts.count; i++) {
        const struct part *part = &selection->parts.items[i];
        if (part->run->recording == profile->runs.items[interval->run].recording &&
            overlaps(part, interval)) {
            return true;
        }
    }
    return false;
}

/// Intervals can overlap without nesting, which only asynchronous events may.
static void write_interval(struct trace_writer *writer, size_t index, uint64_t pid)
{
    static const char *const names[][2] = {[INTERVAL_HANG] = {"Hang", "hang"},
                                           [INTERVAL_HITCH] = {"Hitch", "hitch"},
                                           [INTERVAL_THERMAL] = {"Thermal state", "thermal"}};
    const struct profile *profile = writer->selection->profile;
    const struct interval *interval = &profile->intervals.items[index];
    struct buffer *out = &writer->out->pending;
    for (const char *phase = "be"; *phase != '\0'; phase++) {
        buffer_printf(out,
                      ",\n{\"ph\":\"%c\",\"name\":\"%s\",\"cat\":\"%s\",\"id\":%zu,\"pid\":%" PRIu64
                      ",\"tid\":0,\"args\":{\"type\":",
                      *phase, names[interval->kind][0], names[interval->kind][1], index + 1, pid);
        json_append_string(out, profile_str(profile, interval->name));
        buffer_append_text(out, "},\"ts\":");
        append_time(out, (uint64_t)(*phase == 'b' ? interval->start_ns : interval->end_ns));
    }
    sink_drain(writer->out);
}

static void write_intervals(struct trace_writer *writer)
{
    const struct selection *selection = writer->selection;
    const struct profile *profile = selection->profile;
    for (size_t i = 0; i < profile->intervals.count && selection->has_times; i++) {
        const struct interval *interval = &profile->intervals.items[i];
        int64_t pid = profile_process_of(profile, interval->thread.index)->pid;
        if (is_selected(writer, interval)) {
            write_interval(writer, i, pid > 0 ? (uint64_t)pid : writer->pids.keys.items[0]);
        }
    }
}

static void append_arguments(struct buffer *out, struct str message)
{
    buffer_append_text(out, ",\"args\":{");
    if (message.length > 0) {
        buffer_append_text(out, "\"message\":");
        json_append_string(out, message);
    }
    CLEANUP(buffer_deinit) struct buffer value = {0};
    CLEANUP(key_table_deinit) struct key_table taken = {0};
    for (struct str key; signpost_take_argument(&message, &key, &value);) {
        size_t known = taken.keys.count;
        if (!str_is(key, "message") &&
            key_table_intern(&taken, hash_bytes(key.chars, key.length)) == known) {
            buffer_append_char(out, ',');
            json_append_string(out, key);
            buffer_append_char(out, ':');
            json_append_string(out, buffer_str(&value));
        }
    }
    buffer_append_char(out, '}');
}

/// An event is an instant on its thread. So is a begin or an end that has no certain partner, for
/// any length would be made up.
static void write_signpost(struct trace_writer *writer, const struct signpost *signpost)
{
    static const char *const remarks[] = {[SIGNPOST_INTERVAL] = "",
                                          [SIGNPOST_EVENT] = "",
                                          [SIGNPOST_BEGIN] = " (unfinished)",
                                          [SIGNPOST_END] = " (end without a begin)",
                                          [SIGNPOST_OVERLAPPING] = " (overlaps under one id)"};
    const struct profile *profile = writer->selection->profile;
    int64_t pid = profile_process_of(profile, signpost->thread.index)->pid;
    struct buffer *out = &writer->out->pending;
    CLEANUP(buffer_deinit) struct buffer name = {0};
    buffer_printf(&name, "%s%s", profile_text(profile, signpost->name), remarks[signpost->kind]);
    for (const char *phase = signpost->kind == SIGNPOST_INTERVAL ? "be" : "i"; *phase != '\0';
         phase++) {
        bool is_end = *phase == 'e';
        uint64_t tid =
            profile->threads.items[(is_end ? signpost->end_thread : signpost->thread).index].tid;
        buffer_printf(out, ",\n{\"ph\":\"%c\",\"name\":", *phase);
        json_append_string(out, buffer_str(&name));
        buffer_append_text(out, ",\"cat\":");
        json_append_string(out, signpost->category.index != 0
                                    ? profile_str(profile, signpost->category)
                                    : STR("signpost"));
        buffer_printf(out, ",\"id\":%zu,\"pid\":%" PRIu64 ",\"tid\":%" PRIu64,
                      profile->intervals.count + (size_t)(signpost - profile->signposts.items) + 1,
                      pid > 0 ? (uint64_t)pid : writer->pids.keys.items[0],
                      tid < FIRST_MADE_UP_ID ? tid : 0);
        append_arguments(out,
                         profile_str(profile, is_end ? signpost->end_message : signpost->message));
        buffer_append_text(out, ",\"ts\":");
        append_time(out, (uint64_t)(is_end ? signpost->end_ns : signpost->start_ns));
    }
    sink_drain(writer->out);
}

static void write_signposts(struct trace_writer *writer)
{
    CLEANUP(signposts_deinit) struct signpost_selection signposts;
    signposts_select_beside(&signposts, writer->selection);
    for (size_t i = 0; i < signposts.list.count && writer->selection->has_times; i++) {
        write_signpost(writer, signposts.list.items[i]);
    }
}

static bool write_trace(const struct view *view, struct sink *out, struct error *err)
{
    (void)err;
    CLEANUP(writer_deinit)
    struct trace_writer writer = {
        .view = view, .selection = &view->selection, .out = out, .stack.view = view};
    writer.pid_of =
        arena_allocate(&writer.arena, view->selection.profile->processes.count, sizeof(uint64_t));
    writer.begin_texts = arena_allocate(&writer.arena, view->labels.count, sizeof(struct str));
    samples_by_thread(&view->selection, &writer.samples);
    buffer_append_text(&out->pending, "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n");
    for (size_t start = 0, end = 0; start < writer.samples.count; start = end) {
        end = samples_thread_end(&writer.samples, start);
        buffer_append_text(&out->pending, start == 0 ? "" : ",\n");
        write_thread(&writer, writer.samples.items + start, end - start);
    }
    write_intervals(&writer);
    write_signposts(&writer);
    buffer_append_text(&out->pending, "\n]}\n");
    return true;
}

const struct exporter trace_event_exporter = {.is_timeline = true, .write = write_trace};
