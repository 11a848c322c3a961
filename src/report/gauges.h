// The forms of `gauges`: a panel, lines of text, JSON lines, and the closing report.
#pragma once

#include "profile/gauges.h"
#include "report/report.h"

enum { GAUGE_PANEL_HEIGHT = 1 + GAUGE_COUNT, GAUGE_HISTORY = 60 };

/// A zeroed history is empty.
struct gauge_view {
    struct gauge_log log;
    const char *network_scope;
    double history[GAUGE_COUNT][GAUGE_HISTORY]; // The newest is last.
};

struct panel_style {
    unsigned columns;
    bool colour;
    bool has_unicode;
};

/// Each of these takes the reading that was last added to the log. `begun` is what that returned.
void gauges_append_json(const struct gauge_view *view, const struct reading *reading,
                        unsigned begun, struct buffer *out);
void gauges_append_line(const struct gauge_view *view, const struct reading *reading,
                        unsigned begun, struct buffer *out);
/// Also adds the reading to the history.
void gauges_append_panel(struct gauge_view *view, const struct reading *reading,
                         struct panel_style style, struct buffer *out);

/// As JSON, the report is one line.
MUST_USE bool gauges_write_report(struct gauge_view *view, const struct report_options *options,
                                  struct sink *out, struct error *err);

/// "97%", "12.5MB" or "3.00MB/s"; "-" for what was not measured.
struct quantity_text gauge_format(enum gauge gauge, double level);
