// What went wrong in a pile of payloads: all are counted, and the first few by file and line are
// kept, whatever the order in which they were met.
#pragma once

#include "base/buffer.h"
#include "base/warning.h"

enum { FAULTS_KEPT = 10 };

struct fault {
    struct buffer file;
    uint64_t line; // 0 for the whole file.
    struct buffer cause;
};

/// A zeroed list is empty.
struct fault_list {
    bool one_for_each_cause;
    int64_t count;
    size_t kept_count;
    struct fault kept[FAULTS_KEPT + 1];
};

void fault_add(struct fault_list *list, const char *file, uint64_t line, const char *cause);
/// Adds "FILE, line N: CAUSE; OUTCOME" for each that was kept, past the usual cap on one code.
void faults_warn(struct fault_list *list, const char *code, const char *outcome,
                 struct warning_list *warnings);
void fault_list_deinit(struct fault_list *list);
