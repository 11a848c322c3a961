#include "command/turns.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/words.h"
#include "command/record_trace.h"
#include "command/trial.h"
#include "os/file.h"
#include "os/scratch.h"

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

static struct record_options quiet_run(const char *const *argv)
{
    return (struct record_options){argv, .input = CHILD_DISCARD, .output = CHILD_DISCARD,
                                   .errors = CHILD_PIPE};
}

static bool check_run(const char *program, const struct record_result *result, struct error *err)
{
    return (!result->was_interrupted ||
            error_set(err, ERROR_SYSTEM, "interrupted before all runs were recorded")) &&
           trial_check(program, result->status, buffer_str(&result->errors), err);
}

static bool open_side(struct turns *turns, enum side_id side, struct recorder **recorder,
                      struct error *err)
{
    const char *path = arena_printf(&turns->arena, "%s/%s.tgist", turns->folder, side_names[side]);
    ARRAY_PUSH(&turns->files[side], path);
    *recorder = recorder_create(path, err);
    return *recorder != NULL;
}

static bool record_once(struct recorder *recorder, const char *const *argv, struct error *err)
{
    CLEANUP(record_result_deinit) struct record_result result = {0};
    struct record_options options = quiet_run(argv);
    return recorder_run(recorder, &options, &result, err) && check_run(argv[0], &result, err);
}

static bool record_bundle(struct turns *turns, enum side_id side, const char *const *argv,
                          struct error *err)
{
    const char *path = arena_printf(&turns->arena, "%s/%s-%zu.trace", turns->folder,
                                    side_names[side], turns->files[side].count + 1);
    ARRAY_PUSH(&turns->files[side], path);
    CLEANUP(instruments_deinit) struct instruments instruments = {path, .can_read = trace_can_read};
    CLEANUP(record_result_deinit) struct record_result result = {0};
    struct record_options options = quiet_run(argv);
    return instruments_start(&instruments, err) &&
           instruments_run(&instruments, &options, &result, err) &&
           check_run(argv[0], &result, err) && instruments_finish(&instruments, err);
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
    // A folder named for bundles asks for xctrace also where that is not the default.
    bool makes_bundles =
        INSTRUMENTS_IS_DEFAULT || (folder != NULL && str_ends_with(str_from(folder), ".traces"));
    CLEANUP(recorder_release) struct recorder *before = NULL;
    CLEANUP(recorder_release) struct recorder *after = NULL;
    if (!make_folder(turns, folder, err) ||
        !(makes_bundles ||
          (open_side(turns, BEFORE, &before, err) && open_side(turns, AFTER, &after, err)))) {
        return false;
    }
    // A B, B A, A B...: neither always goes first, and a steady drift cancels out.
    for (uint64_t step = SIDE_COUNT; step < steps; step++) {
        enum side_id side = (step - 1) / 2 % 2 == 0 ? BEFORE : AFTER;
        progress_update(progress, argvs[side][0], step, steps);
        if (makes_bundles ? !record_bundle(turns, side, argvs[side], err)
                          : !record_once(side == BEFORE ? before : after, argvs[side], err)) {
            return false;
        }
    }
    return makes_bundles || (recorder_finish(before, err) && recorder_finish(after, err));
}

void turns_deinit(struct turns *turns)
{
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < turns->files[side].count && turns->is_temporary; i++) {
            scratch_remove(turns->files[side].items[i]);
        }
        array_deinit(&turns->files[side]);
    }
    if (turns->is_temporary) {
        rmdir(turns->folder);
    }
    arena_deinit(&turns->arena);
}
