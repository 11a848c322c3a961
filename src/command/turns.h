// Recording two commands in turns, so that whatever the machine does falls on both alike.
#pragma once

#include "command/command.h"
#include "compare/quantities.h"

/// A zeroed value can be released.
struct turns {
    const char *folder;
    bool is_temporary;
    ARRAY(const char *) files[SIDE_COUNT];
    struct arena arena;
};

/// Splits each command into words, warms both up, and records `runs` of each into `folder`, or
/// into a temporary one if that is NULL.
MUST_USE bool turns_record(struct turns *turns, const char *const commands_text[SIDE_COUNT],
                           int64_t runs, const char *folder, struct progress progress,
                           struct error *err);
/// Removes temporary recordings.
void turns_deinit(struct turns *turns);
