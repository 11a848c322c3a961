#include "record/usage.h"

#include <errno.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/number.h"
#include "base/unit.h"
#include "os/folder.h"
#include "record/proc.h"

/// The fields of /proc/PID/stat, numbered as in proc(5).
enum {
    STAT_STATE = 3,
    STAT_PARENT = 4,
    STAT_USER = 14,
    STAT_SYSTEM,
    STAT_CHILDREN_USER,
    STAT_CHILDREN_SYSTEM,
    STAT_THREADS = 20,
    STAT_BIRTH = 22,
    STAT_COUNT,
};
enum { BLOCK_BYTES = 512, RECEIVE_COLUMNS = 8 };

const bool usage_inherits_disk = true;
const char usage_network_scope[] = "every process in its network namespace";

static bool read_file(pid_t pid, const char *name, struct buffer *text)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return proc_read_path(path, text);
}

static int64_t take_number(struct str *text)
{
    uint64_t number = 0;
    return number_parse_decimal(str_take_word(text), &number) ? (int64_t)number : UNMEASURED;
}

static int64_t number_after(struct str text, const char *key)
{
    size_t offset = str_find(text, str_from(key));
    struct str rest = offset == STR_NOT_FOUND ? STR("") : str_skip(text, offset + strlen(key));
    return take_number(&rest);
}

static bool read_stat(pid_t pid, struct buffer *text, int64_t fields[STAT_COUNT], struct str *name)
{
    if (!read_file(pid, "stat", text)) {
        return false;
    }
    // The name may hold anything, also parentheses.
    size_t end = str_find_last(buffer_str(text), STR(") "));
    if (end == STR_NOT_FOUND) {
        errno = ESRCH;
        return false;
    }
    *name = str_head(buffer_str(text), end);
    str_take_until(name, '(');
    struct str rest = str_skip(buffer_str(text), end + 1);
    fields[STAT_STATE] = str_is(str_take_word(&rest), "Z");
    for (size_t i = STAT_STATE + 1; i < STAT_COUNT; i++) {
        fields[i] = take_number(&rest);
    }
    return true;
}

void usage_list_processes(struct kinship_list *out)
{
    CLEANUP(path_list_deinit) struct path_list entries = {0};
    CLEANUP(buffer_deinit) struct buffer text = {0};
    struct error ignored;
    (void)!folder_list("/proc", &entries, &ignored);
    for (size_t i = 0; i < entries.paths.count; i++) {
        uint64_t pid = 0;
        int64_t fields[STAT_COUNT];
        struct str name;
        if (number_parse_decimal(str_base_name(str_from(entries.paths.items[i])), &pid) &&
            read_stat((pid_t)pid, &text, fields, &name)) {
            ARRAY_PUSH(out, (struct kinship){(pid_t)pid, (pid_t)fields[STAT_PARENT]});
        }
    }
}

static int64_t cpu_ns(pid_t pid, const int64_t fields[STAT_COUNT])
{
    int64_t tick_ns = NS_PER_S / sysconf(_SC_CLK_TCK);
    int64_t own_ns = (fields[STAT_USER] + fields[STAT_SYSTEM]) * tick_ns;
    clockid_t clock = 0;
    struct timespec exact;
    if (clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &exact) == 0) {
        own_ns = exact.tv_sec * NS_PER_S + exact.tv_nsec;
    }
    return own_ns + (fields[STAT_CHILDREN_USER] + fields[STAT_CHILDREN_SYSTEM]) * tick_ns;
}

static void read_disk(pid_t pid, struct buffer *text, struct usage *usage)
{
    read_file(pid, "io", text);
    usage->counters[COUNTER_READ] = number_after(buffer_str(text), "\nread_bytes:");
    usage->counters[COUNTER_WRITTEN] = number_after(buffer_str(text), "\nwrite_bytes:");
    // Only root may read that file once the process has ended, but its parent can still ask.
    siginfo_t child = {0};
    struct rusage total;
    if (text->length == 0 && usage->has_ended &&
        syscall(SYS_waitid, P_PID, pid, &child, WEXITED | WNOHANG | WNOWAIT, &total) == 0 &&
        child.si_pid == pid) {
        usage->counters[COUNTER_READ] = total.ru_inblock * BLOCK_BYTES;
        usage->counters[COUNTER_WRITTEN] = total.ru_oublock * BLOCK_BYTES;
    }
}

bool usage_read(pid_t pid, struct usage *usage)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    int64_t fields[STAT_COUNT];
    struct str name;
    if (!read_stat(pid, &text, fields, &name)) {
        return false;
    }
    // A main thread that has left before the others shows as ended, too.
    *usage = (struct usage){.birth = (uint64_t)fields[STAT_BIRTH],
                            .has_ended = fields[STAT_STATE] != 0 && fields[STAT_THREADS] <= 1,
                            .counters = {[COUNTER_CPU] = cpu_ns(pid, fields)},
                            .threads = fields[STAT_THREADS]};
    snprintf(usage->name, sizeof usage->name, "%.*s", STR_ARGS(name));
    read_disk(pid, &text, usage);
    read_file(pid, "status", &text);
    int64_t kilobytes = number_after(buffer_str(&text), "\nVmRSS:");
    usage->memory_bytes = kilobytes < 0 ? UNMEASURED : kilobytes * 1024;
    return true;
}

bool usage_read_network(pid_t pid, int64_t counters[COUNTER_COUNT])
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    if (!read_file(pid, "net/dev", &text)) {
        return false;
    }
    counters[COUNTER_RECEIVED] = counters[COUNTER_SENT] = 0;
    for (struct str rest = buffer_str(&text); rest.length > 0;) {
        struct str line = str_take_until(&rest, '\n');
        str_take_until(&line, ':'); // The headings have none, which leaves them empty.
        for (size_t column = 0; column <= RECEIVE_COLUMNS; column++) {
            int64_t number = take_number(&line);
            if (number > 0 && column % RECEIVE_COLUMNS == 0) {
                counters[column == 0 ? COUNTER_RECEIVED : COUNTER_SENT] += number;
            }
        }
    }
    return true;
}
