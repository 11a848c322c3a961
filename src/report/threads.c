#include "report/threads.h"

#include <inttypes.h>

#include "query/main_thread.h"
#include "query/names.h"
#include "query/thread_times.h"
#include "report/header.h"
#include "report/waits.h"

enum { USUAL_ROWS = 20 };

struct threads_report {
    const struct view *view;
    struct thread_times times;
    struct main_thread_load main_thread;
    struct crowding crowding;
};

static void threads_report_deinit(struct threads_report *data)
{
    thread_times_deinit(&data->times);
}

enum {
    TID,
    NAME,
    IS_MAIN,
    PID,
    PROCESS,
    SHARE,
    WEIGHT,
    SAMPLES,
    CPU,
    LOAD,
    BLOCKED,
    RUNNABLE,
    TITLE,
    FUNCTION,
    WAIT_FUNCTION,
    MARK
};

static const struct table_column columns[] = {
    {"tid"},
    {"name"},
    {"main"},
    {"pid"},
    {"process"},
    {NULL, "Share", COLUMN_NUMBER, 6},
    {"weight", "Weight", COLUMN_NUMBER, 8},
    {"samples"},
    {"cpu_ns", "CPU", COLUMN_NUMBER, 8},
    {NULL, "Of window", COLUMN_NUMBER},
    {"blocked_ns", "Blocked", COLUMN_NUMBER},
    {"runnable_ns", "Runnable", COLUMN_NUMBER},
    {NULL, "Thread", COLUMN_CODE},
    {"function", "Most in", COLUMN_CODE},
    {"wait_function", "Waits in", COLUMN_CODE},
    {NULL, "", COLUMN_TEXT},
};

static struct value *add_figures(struct report *report, const struct threads_report *data,
                                 struct section *table, enum audience audience,
                                 const struct thread_time *time)
{
    static const size_t state_columns[] = {
        [STATE_RUNNING] = CPU, [STATE_RUNNABLE] = RUNNABLE, [STATE_BLOCKED] = BLOCKED};
    struct document *document = &report->document;
    const struct selection *selection = &data->view->selection;
    struct value *values = document_row(document, table, audience)->values;
    values[SHARE] = value_share(document, time->selected.weight, selection->weight);
    values[WEIGHT] = value_weight(document, time->selected.weight, selection->unit);
    values[WEIGHT].shown = selection_is_cpu_time(selection) ? NULL : values[WEIGHT].shown;
    values[SAMPLES] = header_samples(report, selection, time->selected.samples);
    for (size_t state = 0; state < COUNT_OF(state_columns); state++) {
        if (data->times.measures[state]) {
            values[state_columns[state]] = value_weight(document, time->in_state[state], UNIT_NS);
        }
    }
    if (data->times.measures[STATE_RUNNING] && data->times.window_ns > 0) {
        values[LOAD] = value_share(document, time->in_state[STATE_RUNNING], data->times.window_ns);
    }
    return values;
}

static void add_thread(struct naming *naming, const struct threads_report *data,
                       struct section *table, const struct thread_time *time)
{
    struct report *report = naming->report;
    struct document *document = &report->document;
    const struct selection *selection = &data->view->selection;
    const struct profile *profile = selection->profile;
    const struct thread *thread = &profile->threads.items[time->thread];
    const struct process *process = profile_process_of(profile, time->thread);
    const struct label *labels = data->view->labels.items;
    struct value *values = add_figures(report, data, table, FOR_ALL, time);
    values[TID] = thread->has_tid ? value_unsigned(document, thread->tid) : (struct value){0};
    values[NAME] = value_text(profile_text(profile, thread->name));
    values[IS_MAIN] = value_bool(thread->is_main);
    values[PID] = value_count(document, thread->process.index == 0 ? UNKNOWN : process->pid);
    values[PROCESS] = value_text(profile_text(profile, process->name));
    values[TITLE] = value_text(header_thread_title(report, selection, time->thread));
    values[FUNCTION] = naming_value(naming, labels[time->running.label].full_name);
    values[WAIT_FUNCTION] = naming_value(naming, labels[time->waiting.label].full_name);
    if (time->selected.samples > 0) {
        values[MARK] = header_thin_mark(report, selection, time->selected.samples);
    }
}

static int64_t waiting_weight(const struct thread_time *time)
{
    return time->in_state[STATE_RUNNABLE] + time->in_state[STATE_BLOCKED];
}

static bool is_main(const struct threads_report *data, const struct thread_time *time)
{
    return selection_is_main(&data->view->selection, time->thread);
}

/// Programs get every thread. People get those that matter, and the first main thread always.
static void add_table(struct naming *naming, const struct threads_report *data)
{
    struct report *report = naming->report;
    struct section *table =
        document_table(&report->document, "threads", "THREADS", columns, COUNT_OF(columns));
    table->is_grid = true;
    bool is_json = report->options->format == OUTPUT_JSON;
    size_t room = is_json ? report->detail.max_rows : report_row_cap(report, USUAL_ROWS);
    int64_t least =
        is_json ? 0 : report_least_weight(report->options, data->view->selection.weight);
    struct thread_time rest = {0};
    int64_t left_out = 0;
    bool has_main = false;
    for (size_t i = 0; i < data->times.threads.count; i++) {
        const struct thread_time *time = &data->times.threads.items[i];
        bool matters = LARGER(time->selected.weight, waiting_weight(time)) >= least;
        if ((matters && table->rows.count < room) || (is_main(data, time) && !has_main)) {
            has_main |= is_main(data, time);
            add_thread(naming, data, table, time);
            continue;
        }
        left_out++;
        tally_add(&rest.selected, time->selected);
        for (size_t state = 0; state < COUNT_OF(rest.in_state); state++) {
            rest.in_state[state] += time->in_state[state];
        }
    }
    document_fact(&report->document, "threads_left_out", value_count(&report->document, left_out));
    if (left_out > 0) {
        add_figures(report, data, table, FOR_PEOPLE, &rest)[TITLE] = value_text(document_printf(
            &report->document, "(%s)", report_counted(report, left_out, "more thread", NULL)));
    }
}

static const struct thread_time *find_main(const struct threads_report *data)
{
    for (size_t i = 0; i < data->times.threads.count; i++) {
        if (is_main(data, &data->times.threads.items[i])) {
            return &data->times.threads.items[i];
        }
    }
    return NULL;
}

static void judge_main_thread(struct report *report, const struct threads_report *data)
{
    struct document *document = &report->document;
    struct main_thread_load load = data->main_thread;
    bool waits = main_thread_waits(load);
    document_fact(document, "main_thread_waits",
                  load.window_ns > 0 ? value_bool(waits) : (struct value){0});
    if (load.window_ns == 0 || (!waits && load.cpu_ns < load.window_ns / 2)) {
        return;
    }
    const struct thread_time *time = find_main(data);
    bool lacks_core = data->crowding.crowded_ns > load.window_ns / 2;
    if (time != NULL && data->times.measures[STATE_RUNNABLE]) {
        lacks_core = time->in_state[STATE_RUNNABLE] > time->in_state[STATE_BLOCKED];
    }
    document_line(document, "The main thread was on CPU for %s of %s: %s",
                  unit_format_seconds(load.cpu_ns).chars, unit_format_seconds(load.window_ns).chars,
                  !waits       ? "it is busy, so doing less work there makes it faster."
                  : lacks_core ? "it is mostly waiting, perhaps for a free core."
                               : "it is mostly waiting. If it was slow then, that is a waiting "
                                 "problem, which no faster algorithm mends.");
}

static void judge_cores(struct report *report, const struct threads_report *data)
{
    struct document *document = &report->document;
    struct crowding crowding = data->crowding;
    document_fact(document, "cores",
                  value_count(document, crowding.are_cores_seen ? UNKNOWN : crowding.cores));
    waits_warn_of_crowding(report, crowding);
}

static void add_next(struct report *report, const struct threads_report *data)
{
    const struct selection *selection = &data->view->selection;
    const struct thread_time *main_time = find_main(data);
    if (main_thread_waits(data->main_thread) && main_time != NULL) {
        if (!data->times.measures[STATE_BLOCKED]) {
            string_id recorder = selection->parts.items[0].run->conditions.recorder;
            warning_add(&report->document.warnings, SEVERITY_NOTE, "waits_not_recorded",
                        "what it waits for was not recorded; %s",
                        str_is(profile_str(selection->profile, recorder), "perf")
                            ? "it may be a free core, and `tracegist record` tells"
                            : "in Instruments, turn on Record Waiting Threads or use System Trace");
        } else if (waiting_weight(main_time) > 0) {
            struct argument extra[] = {{"--invert"}, {"--thread", "main"}, {"--metric", "wait"}};
            report_next(report, "tree", extra, COUNT_OF(extra));
            return;
        }
    }
    if (selection->weight == 0) {
        return;
    }
    if (selection->has_times && !selection->has_window) {
        report_next(report, "timeline", NULL, 0);
        return;
    }
    const struct thread *busiest =
        &selection->profile->threads.items[data->times.threads.items[0].thread];
    struct argument extra[] = {
        {"--invert"},
        {"--thread", busiest->is_main
                         ? "main"
                         : document_printf(&report->document, "0x%" PRIx64, busiest->tid)}};
    report_next(report, "tree", extra, busiest->is_main || busiest->has_tid ? 2 : 1);
}

static void build(struct report *report, void *context)
{
    const struct threads_report *data = context;
    const struct selection *selection = &data->view->selection;
    CLEANUP(naming_deinit) struct naming naming = {report, selection->profile};
    header_add(report, selection);
    document_fact(&report->document, "window_ns",
                  value_count(&report->document, data->times.window_ns));
    add_table(&naming, data);
    judge_main_thread(report, data);
    judge_cores(report, data);
    if (!data->times.measures[STATE_RUNNING] && !selection->is_wall_time) {
        warning_add(
            &report->document.warnings, SEVERITY_NOTE, "not_time",
            "the weight is not time, so it cannot be held against the length of the window");
    }
    add_next(report, data);
}

bool threads_write(const struct view *view, const struct report_options *options, struct sink *out,
                   struct error *err)
{
    CLEANUP(threads_report_deinit)
    struct threads_report data = {.view = view,
                                  .main_thread = main_thread_load(&view->selection),
                                  .crowding = crowding_find(&view->selection)};
    thread_times_init(&data.times, view);
    return report_write(options, build, &data, out, err);
}
