// What `gauges` shows while the process runs.
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/utf8.h"
#include "render/writers.h"
#include "report/gauges.h"

enum { CHART_STEPS = 8, PANEL_TEXT_COLUMNS = 60 };

struct quantity_text gauge_format(enum gauge gauge, double level)
{
    struct quantity_text text = {"-"};
    if (level >= 0 && gauge == GAUGE_CPU) {
        snprintf(text.chars, sizeof text.chars, "%.0f%%", level);
    } else if (level >= 0) {
        snprintf(text.chars, sizeof text.chars, "%.30s%s",
                 unit_format_weight(llround(level), UNIT_BYTES).chars,
                 gauge == GAUGE_MEMORY ? "" : "/s");
    }
    return text;
}

static struct quantity_text format_rate(const struct reading *reading, enum counter counter)
{
    return gauge_format(GAUGE_DISK, reading_rate(reading, counter));
}

static void append_number(struct buffer *out, const char *key, double number, int decimals)
{
    if (number < 0) {
        buffer_printf(out, ", \"%s\": null", key);
    } else {
        buffer_printf(out, ", \"%s\": %.*f", key, decimals, number);
    }
}

static void start_json_line(const struct gauge_view *view, const struct reading *reading,
                            const char *type, struct buffer *out)
{
    buffer_printf(out,
                  "{\"schema\": 1, \"command\": \"gauges\", \"type\": \"%s\", \"pid\": %" PRId64
                  ", \"time_ns\": %" PRId64,
                  type, view->log.pid, reading->time_ns);
}

void gauges_append_json(const struct gauge_view *view, const struct reading *reading,
                        unsigned begun, struct buffer *out)
{
    static const char *const rate_keys[COUNTER_COUNT] = {
        "cpu_percent", "disk_read_bytes_per_s", "disk_written_bytes_per_s",
        "network_received_bytes_per_s", "network_sent_bytes_per_s"};
    start_json_line(view, reading, "sample", out);
    append_number(out, "interval_ns", (double)reading->interval_ns, 0);
    append_number(out, "memory_bytes", (double)reading->memory_bytes, 0);
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
        append_number(out, rate_keys[counter], reading_rate(reading, counter),
                      counter == COUNTER_CPU);
    }
    append_number(out, "threads", (double)reading->threads, 0);
    append_number(out, "processes", (double)reading->processes, 0);
    buffer_append_text(out, ", \"network_scope\": ");
    json_append_string(out, str_from(view->network_scope));
    buffer_append_text(out, "}\n");
    for (enum gauge gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        if ((begun >> gauge & 1) != 0) {
            start_json_line(view, reading, "alarm", out);
            buffer_printf(out, ", \"gauge\": \"%s\"", gauge_names[gauge]);
            append_number(out, "limit", view->log.limits[gauge], gauge == GAUGE_CPU);
            append_number(out, "value", reading_level(reading, gauge), gauge == GAUGE_CPU);
            append_number(out, "start_ns", (double)view->log.spells[gauge].start_ns, 0);
            buffer_append_text(out, "}\n");
        }
    }
}

static void append_spell(const struct alarm *spell, struct buffer *out)
{
    buffer_printf(out, "above %s for %s", gauge_format(spell->gauge, spell->limit).chars,
                  unit_format_seconds(spell->end_ns - spell->start_ns).chars);
}

void gauges_append_line(const struct gauge_view *view, const struct reading *reading,
                        unsigned begun, struct buffer *out)
{
    static const char layout[] = "%8s  %5s  %7s  %9s  %9s  %9s  %9s\n";
    if (view->log.count == 1) {
        buffer_printf(out, "The network figures cover %s.\n", view->network_scope);
        buffer_printf(out, layout, "time", "cpu", "memory", "read", "written", "received", "sent");
    }
    buffer_printf(
        out, layout, unit_format_seconds(reading->time_ns).chars,
        gauge_format(GAUGE_CPU, reading_level(reading, GAUGE_CPU)).chars,
        gauge_format(GAUGE_MEMORY, reading_level(reading, GAUGE_MEMORY)).chars,
        format_rate(reading, COUNTER_READ).chars, format_rate(reading, COUNTER_WRITTEN).chars,
        format_rate(reading, COUNTER_RECEIVED).chars, format_rate(reading, COUNTER_SENT).chars);
    for (enum gauge gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        if ((begun >> gauge & 1) != 0) {
            buffer_printf(out, "Alarm: %s ", gauge_names[gauge]);
            append_spell(&view->log.spells[gauge], out);
            buffer_append_char(out, '\n');
        }
    }
}

static void append_chart(const struct gauge_view *view, enum gauge gauge, struct panel_style style,
                         struct buffer *out)
{
    enum { LOWEST_BLOCK = 0x2581 };
    static const char letters[CHART_STEPS + 1] = "_.-:=+*#";
    size_t width = style.columns - SMALLER(style.columns, PANEL_TEXT_COLUMNS);
    width = SMALLER(width, GAUGE_HISTORY);
    const double *levels = view->history[gauge] + GAUGE_HISTORY - width;
    double top = gauge == GAUGE_CPU ? 100 : 1;
    for (size_t i = 0; i < width; i++) {
        top = LARGER(top, levels[i]);
    }
    for (size_t i = 0; i < width; i++) {
        if ((int64_t)(width - i) > view->log.count || levels[i] < 0) {
            buffer_append_char(out, ' ');
            continue;
        }
        uint32_t step = (uint32_t)lround(levels[i] / top * (CHART_STEPS - 1));
        utf8_append(out, style.has_unicode ? LOWEST_BLOCK + step : (uint32_t)letters[step]);
    }
}

static void append_detail(const struct gauge_view *view, const struct reading *reading,
                          enum gauge gauge, struct buffer *out)
{
    if (gauge_log_is_alarmed(&view->log, gauge)) {
        buffer_append_text(out, "ALARM: ");
        append_spell(&view->log.spells[gauge], out);
    } else if (gauge == GAUGE_DISK) {
        buffer_printf(out, "read %s, written %s", format_rate(reading, COUNTER_READ).chars,
                      format_rate(reading, COUNTER_WRITTEN).chars);
    } else if (gauge == GAUGE_NETWORK) {
        buffer_printf(out, "in %s, out %s, all processes",
                      format_rate(reading, COUNTER_RECEIVED).chars,
                      format_rate(reading, COUNTER_SENT).chars);
    } else {
        buffer_printf(out, "peak %s", gauge_format(gauge, view->log.peaks[gauge]).chars);
    }
}

void gauges_append_panel(struct gauge_view *view, const struct reading *reading,
                         struct panel_style style, struct buffer *out)
{
    buffer_append_text(out, style.colour ? "\033[7m " : "-- ");
    utf8_append_printable(out, str_from(view->log.name));
    buffer_printf(out, " (%" PRId64 ")  %s  Processes: %" PRId64 "  Threads: %" PRId64 " \n",
                  view->log.pid, unit_format_seconds(reading->time_ns).chars, reading->processes,
                  reading->threads);
    for (enum gauge gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        double *history = view->history[gauge];
        memmove(history, history + 1, (GAUGE_HISTORY - 1) * sizeof *history);
        history[GAUGE_HISTORY - 1] = reading_level(reading, gauge);
        bool is_red = style.colour && gauge_log_is_alarmed(&view->log, gauge);
        buffer_printf(out, "%s%-7s ", is_red ? "\033[1;31m" : "", gauge_names[gauge]);
        append_chart(view, gauge, style, out);
        buffer_printf(out, " %8s  ", gauge_format(gauge, reading_level(reading, gauge)).chars);
        append_detail(view, reading, gauge, out);
        buffer_append_char(out, '\n');
    }
}
