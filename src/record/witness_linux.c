#include "record/witness.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/number.h"
#include "record/proc.h"

/// It is `cat` with every signal blocked. A copy of us would also get what is sent to us by name.
void witness_init(struct witness *witness)
{
    *witness = (struct witness){0};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return;
    }
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, ends[0], STDIN_FILENO);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    char *argv[] = {"cat", NULL};
    pid_t pid = 0;
    if (posix_spawn(&pid, "/bin/cat", &files, &attributes, argv, &argv[1]) == 0) {
        *witness = (struct witness){pid, ends[1]};
    } else {
        close(ends[1]);
    }
    close(ends[0]);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
}

void witness_deinit(struct witness *witness)
{
    if (witness->pid != 0) {
        close(witness->input);
        kill(witness->pid, SIGKILL);
        waitpid(witness->pid, NULL, 0);
    }
    *witness = (struct witness){0};
}

static uint64_t pending_signals(pid_t pid)
{
    CLEANUP(buffer_deinit) struct buffer status = {0};
    proc_read(pid, pid, "status", &status);
    uint64_t pending = 0;
    for (struct str rest = buffer_str(&status); rest.length > 0;) {
        struct str line = str_take_until(&rest, '\n');
        if (str_take_prefix(&line, "ShdPnd:") && number_parse_hex(str_trim(line), &pending)) {
            return pending;
        }
    }
    return 0;
}

bool witness_shares(struct witness *witness, int number, pid_t program)
{
    // The kernel signals a group's youngest member first, so the witness has it by now.
    uint64_t pending = witness->pid == 0 ? 0 : pending_signals(witness->pid);
    uint64_t seen = witness->seen | pending;
    if (pending != 0) {
        // Only a new process has none pending.
        struct witness old = *witness;
        witness_init(witness);
        witness_deinit(&old);
    }
    uint64_t bit = UINT64_C(1) << (number - 1);
    witness->seen = seen & ~bit;
    return (seen & bit) != 0 && getpgid(program) == getpgrp();
}
