#include "command/turns.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/words.h"
#include "command/trial.h"
#include "os/file.h"
#include "record/record.h"

static const char *const side_names[SIDE_COUNT] = {"before", "after"};

static bool make_folder(struct turns *turns, const char *folder, struct error *err)
{
    if (folder != NULL) {
        turns->folder = folder;
        return file_kind_of(folder) == FILE_FOLDER || mkdir(folder, 0777) == 0 ||
               error_set(err, ERROR_SYSTEM, "%s: cannot make this folder for the recordings: %s",
                         folder, strerror(errno));
    }
    const char *parent = getenv("TMPDIR");
    char *path = arena_printf(&turns->arena, "%s/tracegist-XXXXXX",
                              parent == NULL || parent[0] == '\0' ? "/tmp" : parent);
    turns->folder = mkdtemp(path);
    turns->is_temporary = turns->folder != NULL;
    return turns->is_temporary ||
           error_set(err, ERROR_SYSTEM,
                     "%s: cannot make a temporary folder: %s; set TMPDIR, or use -o", path,
                     strerror(errno));
}

static bool record_once(struct recorder *recorder, const char *const *argv, struct error *err)
{
    CLEANUP(record_result_deinit) struct record_result result = {0};
    struct record_options options = {argv, .input = CHILD_DISCARD, .output = CHILD_DISCARD,
                                     .errors = CHILD_PIPE};
    return recorder_run(recorder, &options, &result, err) &&
           (!result.was_interrupted ||
            error_set(err, ERROR_SYSTEM, "interrupted before all runs were recorded")) &&
           trial_check(argv[0], result.status, buffer_str(&result.errors), err);
}

bool turns_record(struct turns *turns, const char *const commands_text[SIDE_COUNT], int64_t runs,
                  const char *folder, struct progress progress, struct error *err)
{
    const char *const *argvs[SIDE_COUNT];
    if (!words_split(str_from(commands_text[BEFORE]), &turns->arena, &argvs[BEFORE], err) ||
        !words_split(str_from(commands_text[AFTER]), &turns->arena, &argvs[AFTER], err)) {
        return false;
    }
    uint64_t steps = SIDE_COUNT * ((uint64_t)runs + 1);
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        int64_t wall_ns = 0;
        struct rusage usage;
        progress_update(progress, "warming up", side, steps);
        if (!trial_run(argvs[side], &wall_ns, &usage, err)) {
            return false;
        }
    }
    if (!make_folder(turns, folder, err)) {
        return false;
    }
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        ARRAY_PUSH(&turns->files[side],
                   arena_printf(&turns->arena, "%s/%s.tgist", turns->folder, side_names[side]));
    }
    CLEANUP(recorder_release)
    struct recorder *before = recorder_create(turns->files[BEFORE].items[0], err);
    CLEANUP(recorder_release)
    struct recorder *after =
        before == NULL ? NULL : recorder_create(turns->files[AFTER].items[0], err);
    if (after == NULL) {
        return false;
    }
    // A B, B A, A B...: neither always goes first, and a steady drift cancels out.
    for (uint64_t step = SIDE_COUNT; step < steps; step++) {
        enum side_id side = (step - 1) / 2 % 2 == 0 ? BEFORE : AFTER;
        progress_update(progress, argvs[side][0], step, steps);
        if (!record_once(side == BEFORE ? before : after, argvs[side], err)) {
            return false;
        }
    }
    return recorder_finish(before, err) && recorder_finish(after, err);
}

void turns_deinit(struct turns *turns)
{
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < turns->files[side].count && turns->is_temporary; i++) {
            unlink(turns->files[side].items[i]);
        }
        array_deinit(&turns->files[side]);
    }
    if (turns->is_temporary) {
        rmdir(turns->folder);
    }
    arena_deinit(&turns->arena);
}
