#include "report/gauges.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/number.h"
#include "command/options.h"
#include "os/clock.h"
#include "os/host.h"
#include "os/panel.h"
#include "os/process.h"
#include "os/signals.h"
#include "os/terminal.h"
#include "record/family.h"
#include "record/witness.h"

#define LEAST_INTERVAL_NS (10 * NS_PER_MS)
#define DEFAULT_INTERVAL_NS (500 * NS_PER_MS)
#define DEFAULT_PATIENCE_NS (3 * NS_PER_S)
/// Between SIGTERM and SIGKILL at the time limit.
#define GRACE_NS (2 * NS_PER_S)
/// How soon we notice the end of a process that is not our child.
#define LOOK_NS (100 * NS_PER_MS)
enum { DEFAULT_CPU_LIMIT = 80 };

static const struct option pid_option = {"--pid", OPTION_INTEGER, "PID",
                                         "Watch this running process.", .least = 1};
static const struct option interval_option = {"--interval", OPTION_TIME, "T",
                                              "The time between readings (500ms)."};
static const struct option time_limit_option = {"--time-limit", OPTION_TIME, "T",
                                                "Stop after this time, and end CMD."};
static const struct option alarm_option = {
    "--alarm", OPTION_TEXT, "GAUGE=LIMIT",
    "As in cpu=80% (the default), memory=1GB, disk=50MB/s or network=1MB/s.", .repeats = true};
static const struct option patience_option = {"--alarm-after", OPTION_TIME, "T",
                                              "How long a value must stay above its limit (3s)."};

struct watch {
    struct host *host;
    struct report_options options;
    int64_t interval_ns;
    int64_t time_limit_ns;
    bool has_panel;
    bool has_lines;

    struct signal_watch signals;
    struct child child;
    struct witness witness;
    struct family family;
    struct gauge_view view;
    struct panel panel;
    int64_t early_peak_bytes;
};

static void watch_deinit(struct watch *watch)
{
    panel_deinit(&watch->panel);
    child_deinit(&watch->child);
    witness_deinit(&watch->witness);
    signal_watch_deinit(&watch->signals);
    family_deinit(&watch->family);
    gauge_log_deinit(&watch->view.log);
}

/// Reads "500MB", "1.5GiB" or a number of bytes.
static bool parse_bytes(struct str text, int64_t *bytes)
{
    static const char *const prefixes[] = {"k", "M", "G", "T"};
    str_take_suffix(&text, "B");
    int64_t step = str_take_suffix(&text, "i") ? 1024 : 1000;
    int64_t scale = step;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++, scale *= step) {
        if (str_take_suffix(&text, prefixes[i]) || (i == 0 && str_take_suffix(&text, "K"))) {
            return number_parse_scaled(text, scale, bytes);
        }
    }
    return number_parse_scaled(text, 1, bytes);
}

static bool parse_limit(struct str text, enum gauge gauge, double *limit)
{
    int64_t number = 0;
    if (gauge == GAUGE_CPU) {
        str_take_suffix(&text, "%");
        bool is_valid = number_parse_scaled(text, ONE_PERCENT, &number);
        *limit = (double)number / ONE_PERCENT;
        return is_valid;
    }
    if (gauge != GAUGE_MEMORY) {
        str_take_suffix(&text, "/s");
    }
    bool is_valid = parse_bytes(text, &number);
    *limit = (double)number;
    return is_valid;
}

static bool read_alarms(struct request *request, struct gauge_log *log, struct error *err)
{
    struct text_list rules = request_texts(request, &alarm_option);
    for (size_t i = 0; i < GAUGE_COUNT; i++) {
        log->limits[i] = i == GAUGE_CPU && rules.count == 0 ? DEFAULT_CPU_LIMIT : UNMEASURED;
    }
    log->patience_ns = request_number(request, &patience_option, DEFAULT_PATIENCE_NS);
    for (size_t i = 0; i < rules.count; i++) {
        struct str limit = str_from(rules.items[i]);
        struct str name = str_take_until(&limit, '=');
        enum gauge gauge = 0;
        while (gauge < GAUGE_COUNT && !str_is(name, gauge_names[gauge])) {
            gauge++;
        }
        if (gauge == GAUGE_COUNT || !parse_limit(limit, gauge, &log->limits[gauge])) {
            return error_set(err, ERROR_USAGE,
                             "--alarm takes a rule such as cpu=80%%, memory=1GB, disk=50MB/s or "
                             "network=1MB/s, not '%s'",
                             rules.items[i]);
        }
    }
    return true;
}

static bool has_unicode(void)
{
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *locale = getenv(variables[i]);
        if (locale != NULL && locale[0] != '\0') {
            return str_contains_any(str_from(locale), (const char *const[]){"UTF", "utf", NULL});
        }
    }
    return false;
}

static void take_reading(struct watch *watch)
{
    struct gauge_view *view = &watch->view;
    struct reading reading = family_read(&watch->family);
    memcpy(view->log.name, watch->family.name, sizeof view->log.name);
    unsigned begun = gauge_log_add(&view->log, &reading);
    // What an ended process last used counts in the totals, but is no state to show.
    if (watch->family.has_ended) {
        return;
    }
    if (watch->has_lines) {
        (watch->options.format == OUTPUT_JSON ? gauges_append_json : gauges_append_line)(
            view, &reading, begun, &watch->host->out->pending);
        sink_flush(watch->host->out);
    }
    if (watch->has_panel) {
        CLEANUP(buffer_deinit) struct buffer text = {0};
        struct panel_style style = {terminal_columns(STDERR_FILENO),
                                    terminal_has_colour(STDERR_FILENO), has_unicode()};
        gauges_append_panel(view, &reading, style, &text);
        panel_draw(&watch->panel, buffer_str(&text), GAUGE_PANEL_HEIGHT);
    }
}

static bool has_ended(const struct watch *watch)
{
    return watch->child.pid == 0 ? family_has_ended(&watch->family)
                                 : signal_child_has_ended(watch->child.pid);
}

/// Waits until `until_ns` at most. False if a signal ends the watch.
static bool pause_watch(struct watch *watch, int64_t until_ns)
{
    int64_t left_ns = until_ns - clock_now_ns();
    struct caught_signal caught = signal_watch_wait(&watch->signals, SMALLER(left_ns, LOOK_NS));
    bool is_for_child = caught.number != 0 && caught.number != SIGCHLD && caught.number != SIGPIPE;
    if (watch->child.pid != 0 && is_for_child &&
        !witness_shares(&watch->witness, caught.number, watch->child.pid) &&
        !caught.from_terminal) {
        kill(watch->child.pid, caught.number);
    }
    if (caught.number == SIGTSTP) {
        panel_deinit(&watch->panel);
        signal_suspend();
    }
    return watch->child.pid != 0 ||
           !(signal_asks_to_end(caught.number) || caught.number == SIGPIPE);
}

/// Returns how the watch ended.
static const char *follow(struct watch *watch)
{
    int64_t start_ns = watch->family.start_ns;
    int64_t limit_ns = watch->time_limit_ns > 0 ? start_ns + watch->time_limit_ns : INT64_MAX;
    for (int64_t due_ns = start_ns + watch->interval_ns; !has_ended(watch);) {
        int64_t now_ns = clock_now_ns();
        if (now_ns >= limit_ns) {
            return "time_limit";
        }
        if (now_ns >= due_ns) {
            take_reading(watch);
            due_ns += ((now_ns - due_ns) / watch->interval_ns + 1) * watch->interval_ns;
        }
        int64_t wake_ns = SMALLER(due_ns, limit_ns);
        // A program that ends before the first reading would else leave no trace of its memory.
        struct usage usage;
        if (watch->view.log.count == 0 && now_ns - start_ns < DEFAULT_INTERVAL_NS) {
            wake_ns = SMALLER(wake_ns, now_ns + LEAST_INTERVAL_NS);
            if (now_ns - start_ns >= LEAST_INTERVAL_NS && usage_read(watch->family.pid, &usage)) {
                watch->early_peak_bytes = LARGER(watch->early_peak_bytes, usage.memory_bytes);
            }
        }
        if (!pause_watch(watch, wake_ns)) {
            return "interrupt";
        }
    }
    return "exit";
}

static void finish_child(struct watch *watch)
{
    struct gauge_log *log = &watch->view.log;
    bool is_cut_short = strcmp(log->ending, "time_limit") == 0;
    if (is_cut_short) {
        family_signal(&watch->family, SIGTERM);
        for (int64_t end_ns = clock_now_ns() + GRACE_NS;
             !has_ended(watch) && clock_now_ns() < end_ns;) {
            pause_watch(watch, end_ns);
        }
        kill(watch->child.pid, SIGKILL);
    }
    int status = child_wait(&watch->child);
    log->status = watch->host->status = is_cut_short ? 0 : status;
    // The kernel also knows of a peak between two readings. Up to our own size, it may be ours,
    // from before the exec.
    struct rusage own;
    if (getrusage(RUSAGE_SELF, &own) == 0 && watch->child.usage.ru_maxrss > own.ru_maxrss) {
        int64_t peak_bytes = host_resident_bytes(watch->child.usage.ru_maxrss);
        log->total.memory_bytes = LARGER(log->total.memory_bytes, peak_bytes);
    }
}

static bool start(struct watch *watch, struct request *request, struct error *err)
{
    if (request->operands.count == 0) {
        return family_attach(&watch->family, (pid_t)request_number(request, &pid_option, 0), err);
    }
    const char **argv = arena_allocate(&request->arena, request->operands.count + 1, sizeof *argv);
    memcpy(argv, request->operands.items, request->operands.count * sizeof *argv);
    witness_init(&watch->witness);
    family_init_for_launch(&watch->family);
    bool is_started = child_start(&watch->child, (struct child_options){argv}, err);
    watch->family.pid = watch->child.pid;
    return is_started;
}

static bool run(struct request *request, struct host *host, struct error *err)
{
    CLEANUP(watch_deinit)
    struct watch watch = {host, options_report(request, host),
                          request_number(request, &interval_option, DEFAULT_INTERVAL_NS),
                          request_number(request, &time_limit_option, 0),
                          .view = {{.status = UNMEASURED}, usage_network_scope}};
    bool attaches = request_find(request, &pid_option) != NULL;
    if (attaches == (request->operands.count > 0)) {
        return error_set(err, ERROR_USAGE, "gauges takes either -- CMD or --pid PID, as in: %s",
                         request->command->examples[0]);
    }
    if (watch.interval_ns < LEAST_INTERVAL_NS ||
        request_number(request, &time_limit_option, 1) == 0) {
        return error_set(err, ERROR_USAGE,
                         "--interval takes 10ms or more, and --time-limit a time above 0");
    }
    bool has_file = request_find(request, &output_option) != NULL;
    bool is_text = watch.options.format == OUTPUT_TEXT;
    bool is_json = watch.options.format == OUTPUT_JSON;
    watch.has_panel = (!is_json || has_file) && panel_fits(GAUGE_PANEL_HEIGHT);
    watch.has_lines =
        is_json || (is_text && (has_file || (attaches && !(watch.has_panel && host->is_terminal))));
    struct gauge_log *log = &watch.view.log;
    if (!read_alarms(request, log, err) || !signal_watch_init(&watch.signals, err) ||
        !start(&watch, request, err)) {
        return false;
    }
    log->pid = watch.family.pid;
    log->ending = follow(&watch);
    take_reading(&watch);
    panel_deinit(&watch.panel);
    if (!attaches) {
        finish_child(&watch);
    }
    if (watch.early_peak_bytes > 0) {
        log->total.memory_bytes = LARGER(log->total.memory_bytes, watch.early_peak_bytes);
    }
    gauge_log_finish(log);
    buffer_append_text(&host->out->pending,
                       is_text && watch.has_lines && log->count > (int)watch.family.has_ended ? "\n"
                                                                                              : "");
    return gauges_write_report(&watch.view, &watch.options, host->out, err);
}

static const struct option_group watch_options = {
    "What to watch",
    (const struct option *const[]){&pid_option, &interval_option, &time_limit_option, &alarm_option,
                                   &patience_option, NULL}};
static const struct option_group form_options = {
    "Output", (const struct option *const[]){&format_option, &json_option, &output_option, NULL}};

const struct command gauges_command = {
    .name = "gauges",
    .operands = "(-- CMD | --pid PID)",
    .purpose = "Live CPU, memory, disk and network.",
    .details =
        "Watches a process and its descendants, on a panel at the foot of the terminal or as "
        "JSON lines, and raises an alarm when a value stays high. 100% CPU is one core. The "
        "network figures cover other processes too. The exit status is that of CMD.",
    .examples = (const char *const[]){"tracegist gauges -- ./app",
                                      "tracegist gauges --pid 4242 --alarm memory=1GB",
                                      "tracegist gauges --json -o gauges.jsonl -- make -j8", NULL},
    .groups = (const struct option_group *const[]){&watch_options, &form_options, NULL},
    .run = run,
};
