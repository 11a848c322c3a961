// The texts of Linux's /proc. A process chooses parts of them, such as its name and its paths.
#pragma once

#include "profile/gauges.h"
#include "profile/memory_map.h"

/// The fields of /proc/PID/stat, numbered as in proc(5).
enum {
    STAT_STATE = 3, // 1 for a process that has ended, else 0.
    STAT_PARENT = 4,
    STAT_USER = 14,
    STAT_SYSTEM,
    STAT_CHILDREN_USER,
    STAT_CHILDREN_SYSTEM,
    STAT_THREADS = 20,
    STAT_BIRTH = 22,
    STAT_COUNT,
};

/// Sets the fields from STAT_STATE on; one that is no count is UNMEASURED.
bool proc_text_stat(struct str text, int64_t fields[STAT_COUNT], struct str *name);
/// The count that follows `key`, or UNMEASURED.
int64_t proc_text_number_after(struct str text, const char *key);
/// Sets COUNTER_RECEIVED and COUNTER_SENT from net/dev.
void proc_text_network(struct str text, int64_t counters[COUNTER_COUNT]);
/// Appends the regions of smaps, with every file as REGION_FILE.
void proc_text_regions(struct str text, struct memory_map *map);
