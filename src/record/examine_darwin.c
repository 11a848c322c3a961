#include "record/examine.h"

#include <stdlib.h>

#include "os/file.h"
#include "os/process.h"

enum { MOST_ANSWER_BYTES = 4096 };

static bool program_says(const char *const *argv, const char *words)
{
    CLEANUP(buffer_deinit) struct buffer answer = {0};
    return program_capture(argv, MOST_ANSWER_BYTES, &answer) &&
           str_contains(buffer_str(&answer), words);
}

void examine_system(struct checkup *checkup)
{
    bool is_enabled = program_says(
        (const char *const[]){"/usr/sbin/DevToolsSecurity", "-status", NULL}, "currently enabled");
    examine_add(checkup, "attach", is_enabled ? HEALTH_WORKS : HEALTH_LIMITED,
                is_enabled ? "developer mode is on; a hardened program also needs the "
                             "get-task-allow entitlement"
                           : "developer mode is off, so attaching asks for a password",
                "run `sudo DevToolsSecurity -enable`");

    bool is_indexed = program_says(
        (const char *const[]){"/usr/bin/mdutil", "-s", "/System/Volumes/Data", NULL}, "enabled");
    examine_add(checkup, "spotlight", is_indexed ? HEALTH_WORKS : HEALTH_LIMITED,
                is_indexed ? "dSYMs are found by their UUID" : "Spotlight cannot find dSYMs",
                "run `sudo mdutil -a -i on`, or name them with --symbols");

    const char *home = getenv("HOME");
    bool has_folder =
        home != NULL && file_kind_of(arena_printf(&checkup->arena, "%s/Library/Developer/Xcode",
                                                  home)) == FILE_FOLDER;
    examine_add(checkup, "debug_files", has_folder ? HEALTH_WORKS : HEALTH_LIMITED,
                has_folder ? "Xcode's DerivedData, archives and device support are searched"
                           : "there is no ~/Library/Developer/Xcode to search",
                "keep dSYMs beside their binaries, or name them with --symbols");
}
