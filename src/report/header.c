#include "report/header.h"

#include <inttypes.h>
#include <math.h>

#include "query/names.h"

/// With fewer, the sampling error is about ten points or more.
enum { ENOUGH_SAMPLES = 100 };

/// The one name of the selected processes, or NULL if they have several.
static const char *process_name(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    string_id name = profile->processes.items[selection->heaviest_process.index].name;
    string_id target = selection->parts.items[0].run->conditions.target_name;
    bool has_one_name = true;
    bool has_only_target = target.index != 0;
    for (uint32_t i = 0; i < profile->threads.count; i++) {
        const struct process *process = profile_process_of(profile, i);
        if (selection->thread_samples[i] > 0 && process->name.index != 0) {
            has_one_name &= process->name.index == name.index;
            has_only_target &= process->name.index == target.index || process->is_child_of_target;
        }
    }
    if (has_one_name && name.index != 0) {
        return profile_text(profile, name);
    }
    return has_only_target || has_one_name ? profile_text(profile, target) : NULL;
}

static const char *describe_processes(struct report *report, const struct selection *selection)
{
    struct document *document = &report->document;
    const char *name = process_name(selection);
    document_fact(document, "process", value_text(name == NULL ? "all" : name));
    document_fact(document, "processes", value_unsigned(document, selection->process_count));
    if (name != NULL && selection->process_count <= selection->parts.count) {
        return name[0] == '\0' ? "unknown" : name;
    }
    struct text_list asked = selection->query->processes;
    return document_printf(document, "%s (%zu processes)",
                           name != NULL       ? name
                           : asked.count == 0 ? "all"
                           : asked.count == 1 ? asked.items[0]
                                              : "several",
                           selection->process_count);
}

static void add_recording_line(struct report *report, const struct selection *selection)
{
    struct document *document = &report->document;
    const char *process = describe_processes(report, selection);
    int64_t span_ns = 0;
    bool has_duration = true;
    for (size_t i = 0; i < selection->parts.count; i++) {
        const struct part *part = &selection->parts.items[i];
        int64_t duration_ns = part->run->conditions.duration_ns;
        has_duration &= duration_ns != UNKNOWN;
        if (i == 0 || part->run->recording != part[-1].run->recording) {
            span_ns += duration_ns != UNKNOWN ? duration_ns : part->length_ns;
            span_ns = SMALLER(span_ns, MAX_TIME_NS);
        }
    }
    bool has_span = has_duration || selection->has_times;
    const char *template_name =
        profile_text(selection->profile, selection->parts.items[0].run->conditions.template_name);
    document_fact(document, "duration_ns", value_count(document, has_duration ? span_ns : UNKNOWN));
    document_fact(document, "span_ns", value_count(document, has_span ? span_ns : UNKNOWN));
    document_fact(document, "template", value_text(template_name));
    document_line(document, "Process: %s  Duration: %s  Template: %s%s", process,
                  has_span ? unit_format_seconds(span_ns).chars : "unknown",
                  template_name[0] == '\0' ? "unknown" : template_name,
                  !has_span || has_duration  ? ""
                  : selection->lacks_samples ? "  (duration is up to the last interval)"
                                             : "  (duration is up to the last sample)");
}

const char *header_weight_name(const struct selection *selection)
{
    enum metric metric = selection->query->metric;
    if (metric_is_memory(metric)) {
        return metric == METRIC_LIVE ? "Live" : metric == METRIC_ALLOCS ? "Allocations" : "Bytes";
    }
    if (metric == METRIC_WAIT) {
        return "Wait";
    }
    if (selection->unit != UNIT_NS && selection->unit != UNIT_CYCLES) {
        return "Weight";
    }
    return selection->is_wall_time ? "Wall" : "CPU";
}

static void add_weight_line(struct report *report, const struct selection *selection)
{
    struct document *document = &report->document;
    struct value samples = header_samples(report, selection, selection->samples);
    struct value weight = selection->lacks_samples
                              ? (struct value){0}
                              : value_weight(document, selection->weight, selection->unit);
    // The half-width of a 95% interval for a share of one half, where it is widest.
    double points = selection->has_counts ? fmin(98 / sqrt(selection->effective_samples), 50) : NAN;
    struct value error = value_real(document, points, points < 0.095 ? 2 : points < 0.95);
    document_fact(document, "unit", value_text(unit_name(selection->unit)));
    document_fact(document, "samples", samples);
    document_fact(document, "weight", weight);
    document_fact(document, "sampling_error_points", error);
    if (selection->lacks_samples) {
        document_line(document, "There are no samples, so what ran at these times is unknown.");
        return;
    }
    const char *name = header_weight_name(selection);
    const char *total = strcmp(name, "CPU") == 0    ? "CPU"
                        : strcmp(name, "Wall") == 0 ? "wall time"
                        : strcmp(name, "Wait") == 0 ? "wait"
                                                    : "weight";
    if (selection->has_timed_waits && selection->query->metric == METRIC_WAIT) {
        document_line(document, "Waits: %" PRId64 "  Total wait: %s", selection->samples,
                      weight.shown);
        return;
    }
    if (!selection->has_counts) {
        document_line(document, "Samples: unknown  Total %s: %s  Sampling error: unknown", total,
                      weight.shown);
        return;
    }
    document_line(document, "Samples: %s  Total %s: %s  Sampling error: \xC2\xB1%s point%s",
                  samples.shown, total, weight.shown, error.shown,
                  strcmp(error.shown, "1") == 0 ? "" : "s");
}

static void add_memory_line(struct report *report, const struct selection *selection)
{
    struct document *document = &report->document;
    enum metric metric = selection->query->metric;
    struct value count = header_samples(report, selection, selection->samples);
    struct value weight = value_weight(document, selection->weight, selection->unit);
    const char *blocks = selection->has_counts ? count.shown : "unknown";
    const char *mark =
        warning_list_has(&selection->warnings, "allocs_estimated") ? "  (estimated)" : "";
    document_fact(document, "unit", value_text(unit_name(selection->unit)));
    document_fact(document, "samples", count);
    document_fact(document, "weight", weight);
    document_fact(document, "sampling_error_points", (struct value){0});
    if (metric == METRIC_ALLOCS) {
        document_line(document, "Allocations: %s%s", blocks, mark);
    } else {
        document_line(document,
                      metric == METRIC_LIVE ? "Live blocks: %s  Live: %s%s"
                                            : "Allocations: %s  Allocated: %s%s",
                      blocks, weight.shown, mark);
    }
}

static void describe_run(struct report *report, const struct selection *selection,
                         struct buffer *line)
{
    const struct profile *profile = selection->profile;
    const struct part *first = &selection->parts.items[0];
    size_t runs = 1;
    for (size_t i = 1; i < selection->parts.count; i++) {
        runs += selection->parts.items[i].run->recording !=
                selection->parts.items[i - 1].run->recording;
    }
    bool has_other_runs = false;
    for (size_t i = 0; i < profile->runs.count; i++) {
        has_other_runs |= profile->runs.items[i].number != first->run->number;
    }
    const char *table = profile_text(profile, first->table->name);
    struct document *document = &report->document;
    document_fact(document, "run", value_count(document, runs == 1 ? first->run->number : UNKNOWN));
    document_fact(document, "table", value_text(table));
    if (runs > 1) {
        buffer_printf(line, "Runs: %zu added up", runs);
    } else if (has_other_runs || first->run->number != 1) {
        buffer_printf(line, "Run: %" PRIu32, first->run->number);
    }
    if (first->table->rank == RANK_OTHER && table[0] != '\0') {
        buffer_separate(line, "  ");
        buffer_printf(line, "Table: %s", table);
    }
}

static void describe_threads(const struct selection *selection, struct buffer *line)
{
    size_t count = 0;
    uint32_t last = 0;
    for (uint32_t i = 0; i < selection->profile->threads.count; i++) {
        if (selection->thread_samples[i] > 0) {
            count++;
            last = i;
        }
    }
    buffer_separate(line, "  ");
    if (count == 1) {
        buffer_append_text(line, "Thread: ");
        names_append_thread(selection->profile, last, line);
    } else {
        buffer_printf(line, "Threads: %zu that match", count);
    }
}

static void describe_window(const struct selection *selection, struct buffer *line)
{
    const struct query *query = selection->query;
    size_t spans = 0;
    int64_t length_ns = 0;
    for (size_t i = 0; i < selection->parts.count; i++) {
        const struct part *part = &selection->parts.items[i];
        if (i == 0 || part->run != part[-1].run) {
            spans += part->spans.count;
            length_ns = SMALLER(length_ns + part_window_ns(part), MAX_TIME_NS);
        }
    }
    buffer_separate(line, "  ");
    if (query->during != NULL) {
        buffer_printf(line, "During: %s (%s in %zu span%s)", query->during,
                      unit_format_duration(length_ns).chars, spans, spans == 1 ? "" : "s");
    }
    if (query->has_start || query->has_end) {
        buffer_printf(line, "%sWindow: %s to %s", query->during != NULL ? "  " : "",
                      unit_format_time(query->has_start ? query->start_ns : 0).chars,
                      query->has_end ? unit_format_time(query->end_ns).chars : "the end");
    }
}

static void describe_names(const char *title, struct text_list names, struct buffer *line)
{
    for (size_t i = 0; i < names.count; i++) {
        buffer_separate(line, i == 0 ? "  " : ", ");
        buffer_printf(line, "%s%s", i == 0 ? title : "", names.items[i]);
    }
}

static void add_selection_line(struct report *report, const struct selection *selection)
{
    CLEANUP(buffer_deinit) struct buffer line = {0};
    describe_run(report, selection, &line);
    if (selection->query->threads.count > 0) {
        describe_threads(selection, &line);
    }
    if (selection->has_window) {
        describe_window(selection, &line);
    }
    describe_names("Focus: ", selection->query->focus, &line);
    describe_names("Ignored: ", selection->query->ignore, &line);
    if (line.length > 0) {
        document_line(&report->document, "%s", buffer_text(&line));
    }
}

void header_add(struct report *report, const struct selection *selection)
{
    add_recording_line(report, selection);
    enum metric metric = selection->query->metric;
    if (metric != METRIC_HEAP) {
        (metric_is_memory(metric) ? add_memory_line : add_weight_line)(report, selection);
    }
    add_selection_line(report, selection);
    warning_add_all(&report->document.warnings, &selection->warnings);
    if (selection_is_sampled(selection) && selection->samples > 0 &&
        selection->samples < ENOUGH_SAMPLES) {
        warning_add(&report->document.warnings, SEVERITY_WARNING, "too_short",
                    "this is too short to trust: with only %s, shares are rough. %s",
                    report_counted(report, selection->samples, "sample", NULL),
                    selection->has_window ? "Widen the window, or repeat the action"
                                          : "Record for longer, or repeat the action");
    }
}

const char *header_thread_title(struct report *report, const struct selection *selection,
                                uint32_t thread)
{
    CLEANUP(buffer_deinit) struct buffer title = {0};
    selection_append_thread(selection, thread, &title);
    if (selection->profile->threads.items[thread].is_main &&
        !str_starts_with(buffer_str(&title), "Main Thread")) {
        buffer_append_text(&title, "  (main)");
    }
    return arena_copy(&report->document.arena, buffer_str(&title));
}

struct value header_samples(struct report *report, const struct selection *selection,
                            int64_t samples)
{
    return value_count(&report->document, selection->has_counts ? samples : UNKNOWN);
}

struct value header_thin_mark(struct report *report, const struct selection *selection,
                              int64_t samples)
{
    if (!selection_is_sampled(selection) || samples == 0 || samples >= FEW_SAMPLES) {
        return (struct value){0};
    }
    return value_text(document_printf(&report->document, "(only %s)",
                                      report_counted(report, samples, "sample", NULL)));
}
