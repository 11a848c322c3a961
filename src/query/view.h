// The second step of a query: what each frame is called in a report, or that it is hidden.
#pragma once

#include "query/selection.h"

enum label_kind {
    LABEL_FUNCTION,
    LABEL_NO_SYMBOLS,  // All the nameless functions of one module.
    LABEL_UNRESOLVED,  // A part of a stack that the file lost.
    LABEL_NO_STACK,    // The one frame of a sample that has none.
    LABEL_SYSTEM_CODE, // The one frame of a sample whose frames are all hidden.
    LABEL_THREAD,      // The root of each stack under --by-thread.
};

/// What a row of a report stands for.
struct label {
    enum label_kind kind;
    const char *name;
    const char *module;    // May be empty.
    const char *full_name; // For where no module stands beside it: "libz (no symbols)".
    function_id function;  // One of those that it stands for, or 0.
    bool is_system;
};

/// Two values of `frame_labels` that are no label, and the two labels that every view has.
enum { FRAME_HIDDEN, FRAME_DROPPED, NO_STACK_LABEL, SYSTEM_CODE_LABEL, FIRST_OTHER_LABEL };

struct view {
    struct selection selection;
    ARRAY(struct label) labels;
    /// By frame id. A hidden frame can be named as what its caller pays for; a dropped one cannot.
    uint32_t *frame_labels;
    uint32_t *thread_labels; // By thread id, under --by-thread. Else NULL.
    bool shows_system;
    struct arena arena;
};

/// Selects, then labels. Borrows `profile` and `query`.
MUST_USE bool view_init(struct view *view, const struct profile *profile, const struct query *query,
                        struct error *err);
void view_deinit(struct view *view);

/// Orders labels by name, then module: the tie-break of every sort.
int label_compare(const struct label *a, const struct label *b);
