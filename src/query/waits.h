// Where the selected threads were blocked, and for what, whatever the query's metric.
#pragma once

#include "query/view.h"

/// The waits of one kind at one line, in the threads of one name.
struct wait_row {
    bool is_main;    // Of the target's main thread.
    bool is_in_main; // Of the main thread of any process.
    uint32_t thread; // One of them.
    uint32_t label;
    string_id file;
    uint32_t line;
    enum wait_kind kind;
    int64_t weight; // Nanoseconds.
    int64_t count;
};

/// A zeroed value can be released.
struct waits {
    bool is_recorded;
    int64_t window_ns;
    int64_t main_runnable_ns;
    ARRAY(struct wait_row) rows; // Heaviest first.
};

void waits_init(struct waits *waits, const struct view *view);
void waits_deinit(struct waits *waits);
/// "mutex", "sleep", "io" and so on.
const char *wait_kind_name(enum wait_kind kind);
