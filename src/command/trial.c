#include "command/trial.h"

#include "base/utf8.h"
#include "os/clock.h"

enum { SHOWN_ERROR_BYTES = 1200 };

bool trial_check(const char *program, int status, struct str errors, struct error *err)
{
    if (status == 0) {
        return true;
    }
    CLEANUP(buffer_deinit) struct buffer said = {0};
    errors = str_skip(
        errors, utf8_floor(errors, errors.length - SMALLER(errors.length, SHOWN_ERROR_BYTES)));
    while (errors.length > 0) {
        struct str line = str_trim(str_take_until(&errors, '\n'));
        buffer_separate(&said, line.length > 0 ? " / " : "");
        utf8_append_valid(&said, line);
    }
    return error_set(
        err, ERROR_INPUT,
        "%s failed with status %d, and a failed run measures nothing; mend it first. It wrote %s%s",
        program, status, said.length > 0 ? "these errors: " : "no errors", buffer_text(&said));
}

bool trial_run(const char *const *argv, int64_t *wall_ns, struct rusage *usage, struct error *err)
{
    CLEANUP(child_deinit) struct child child = {0};
    int64_t start_ns = clock_now_ns();
    if (!child_start(&child, (struct child_options){argv, CHILD_DISCARD, CHILD_DISCARD, CHILD_PIPE},
                     err)) {
        return false;
    }
    int status = child_wait(&child);
    *wall_ns = clock_now_ns() - start_ns;
    *usage = child.usage;
    return trial_check(argv[0], status, buffer_str(&child.errors), err);
}
