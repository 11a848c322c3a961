// The names of a run's threads and processes. Only those that rows refer to reach the profile: a
// bundle can list everything that ran on the machine.
#pragma once

#include "format/bundle/run.h"

struct task_name {
    struct str name; // Borrowed from the run.
    bool is_main;
};

struct name_table {
    struct key_table ids;
    ARRAY(struct task_name) names;
    bool has_read_tables;
};

/// Set `run`; the names are read as they are needed.
struct task_names {
    struct bundle_run *run;
    bool has_read_form;
    bool form_names_main;
    struct name_table threads;
    struct name_table processes;
};

void task_names_deinit(struct task_names *names);
MUST_USE bool task_names_process(struct task_names *names, uint64_t cell, process_id *process,
                                 struct error *err);
MUST_USE bool task_names_thread(struct task_names *names, uint64_t cell, thread_id *thread,
                                struct error *err);
