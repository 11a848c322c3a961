// A stand-in for Apple's header, which prints each signpost. Like the real one, it takes only
// literals for a name and a format, and passes over the id 0.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

// NOLINTBEGIN(readability-identifier-naming): Apple chose the names.
typedef struct os_log_s {
    const char *subsystem;
    const char *category;
} * os_log_t;
typedef uint64_t os_signpost_id_t;

static inline os_log_t os_log_create(const char *subsystem, const char *category)
{
    static struct os_log_s logs[8];
    static int count;
    logs[count].subsystem = subsystem;
    logs[count].category = category;
    return &logs[count++];
}

static inline bool os_signpost_enabled(os_log_t log)
{
    return log->subsystem != NULL && getenv("LISTENING") != NULL;
}

static inline os_signpost_id_t os_signpost_id_generate(os_log_t log)
{
    static os_signpost_id_t last;
    return os_signpost_enabled(log) ? ++last : 0;
}

static inline os_signpost_id_t os_signpost_id_make_with_pointer(os_log_t log, const void *pointer)
{
    return os_signpost_enabled(log) ? (uintptr_t)pointer : 0;
}

#define STAND_IN_EMIT(type, log, id, name, format, message, ...)                                   \
    do {                                                                                           \
        static const char literals[] = name "\t" format;                                           \
        if ((id) != 0) {                                                                           \
            printf("%s\t%s\t%s\t%llu\t%s\t%s\n", type, (log)->subsystem, (log)->category,          \
                   (unsigned long long)(id), literals, message);                                   \
        }                                                                                          \
    } while (0)

#define os_signpost_interval_begin(...) STAND_IN_EMIT("Begin", __VA_ARGS__, "", 0)
#define os_signpost_interval_end(...) STAND_IN_EMIT("End", __VA_ARGS__, "", 0)
#define os_signpost_event_emit(...) STAND_IN_EMIT("Event", __VA_ARGS__, "", 0)
// NOLINTEND(readability-identifier-naming)
