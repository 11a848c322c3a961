#include "record/family.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "os/clock.h"

#define ROUNDING_NS (50 * NS_PER_MS)
enum { MOST_ATTEMPTS = 3 };

void process_refusal(pid_t pid, struct error *err)
{
    if (errno == EPERM || errno == EACCES) {
        error_format(err, ERROR_SYSTEM,
                     "process %d is closed to this user; run as its owner, or with sudo", pid);
    } else {
        error_format(err, ERROR_INPUT, "there is no process %d; check the id with ps", pid);
    }
}

static const struct member *find_member(const struct member_list *list, pid_t pid)
{
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].kinship.pid == pid) {
            return &list->items[i];
        }
    }
    return NULL;
}

/// False if the process has just gone.
static bool admit(const struct family *family, struct kinship kinship, bool is_child,
                  struct member_list *found)
{
    struct member member = {kinship};
    if (!usage_read(kinship.pid, &member.usage)) {
        return errno == EPERM || errno == EACCES;
    }
    const struct member *known = find_member(&family->members, kinship.pid);
    if (is_child || known == NULL || known->usage.birth == member.usage.birth) {
        ARRAY_PUSH(found, member);
    }
    return true;
}

/// Finds the members that remain, orphans included, and their children. False if one went
/// meanwhile, as its counts may or may not have reached its parent's.
static bool take_census(const struct family *family, struct member_list *found)
{
    CLEANUP(array_deinit) struct kinship_list all = {0};
    usage_list_processes(&all);
    bool is_steady = true;
    for (size_t i = 0; i < all.count; i++) {
        pid_t pid = all.items[i].pid;
        if ((pid == family->pid && !family->has_ended) ||
            find_member(&family->members, pid) != NULL) {
            is_steady &= admit(family, all.items[i], false, found);
        }
    }
    for (size_t parent = 0; parent < found->count; parent++) {
        for (size_t i = 0; i < all.count; i++) {
            struct kinship child = all.items[i];
            if (child.parent == found->items[parent].kinship.pid && child.pid != getpid() &&
                find_member(found, child.pid) == NULL) {
                is_steady &= admit(family, child, true, found);
            }
        }
    }
    return is_steady;
}

/// Keeps the counts of members that are gone, unless a parent among us has them now.
static void settle_departures(struct family *family, const struct member_list *found)
{
    for (size_t i = 0; i < family->members.count; i++) {
        const struct member *member = &family->members.items[i];
        if (find_member(found, member->kinship.pid) != NULL) {
            continue;
        }
        bool has_heir = find_member(&family->members, member->kinship.parent) != NULL;
        for (size_t c = 0; c < COUNTER_RECEIVED; c++) {
            if (!has_heir || (c != COUNTER_CPU && !usage_inherits_disk)) {
                family->departed[c] += LARGER(member->usage.counters[c], 0);
            }
        }
    }
}

static void update_members(struct family *family)
{
    struct member_list found = {0};
    for (int attempt = 1; !take_census(family, &found) && attempt < MOST_ATTEMPTS; attempt++) {
        found.count = 0;
    }
    for (size_t i = 0; i < found.count; i++) {
        // A counter that can no longer be read keeps its value.
        const struct member *known = find_member(&family->members, found.items[i].kinship.pid);
        int64_t *counters = found.items[i].usage.counters;
        for (size_t c = 0; c < COUNTER_RECEIVED && known != NULL; c++) {
            counters[c] = counters[c] < 0 ? known->usage.counters[c] : counters[c];
        }
    }
    settle_departures(family, &found);
    array_deinit(&family->members);
    family->members = found;
    const struct member *first = find_member(&found, family->pid);
    family->has_ended = first == NULL || first->usage.has_ended;
    if (first != NULL && first->usage.name[0] != '\0') {
        memcpy(family->name, first->usage.name, sizeof family->name);
    }
}

static void add_measured(int64_t *sum, int64_t amount)
{
    *sum = amount < 0 ? *sum : LARGER(*sum, 0) + amount;
}

struct reading family_read(struct family *family)
{
    update_members(family);
    int64_t now_ns = clock_now_ns();
    struct reading reading = {now_ns - family->start_ns, now_ns - family->read_ns,
                              .memory_bytes = UNMEASURED};
    int64_t counters[COUNTER_COUNT] = {UNMEASURED, UNMEASURED, UNMEASURED, UNMEASURED, UNMEASURED};
    for (size_t i = 0; i < family->members.count; i++) {
        const struct usage *usage = &family->members.items[i].usage;
        for (size_t c = 0; c < COUNTER_RECEIVED; c++) {
            add_measured(&counters[c], usage->counters[c]);
        }
        if (!usage->has_ended) {
            add_measured(&reading.memory_bytes, usage->memory_bytes);
            reading.threads += usage->threads;
            reading.processes++;
        }
    }
    // A program of ours is measured in our namespace, which is still there when it has ended.
    usage_read_network(family->is_ours ? getpid() : family->pid, counters);
    for (size_t c = 0; c < COUNTER_COUNT; c++) {
        int64_t total = counters[c] + family->departed[c];
        // A child's exact time becomes whole ticks of its parent's, which can set the sum back.
        if (c == COUNTER_CPU && family->counters[c] - total < ROUNDING_NS) {
            total = LARGER(total, family->counters[c]);
        }
        bool is_known = counters[c] >= 0 && family->counters[c] >= 0;
        reading.amounts[c] = is_known ? LARGER(total - family->counters[c], 0) : UNMEASURED;
        family->counters[c] = counters[c] >= 0 ? total : family->counters[c];
    }
    family->read_ns = now_ns;
    return reading;
}

void family_init_for_launch(struct family *family)
{
    *family =
        (struct family){.is_ours = true,
                        .counters = {[COUNTER_RECEIVED] = UNMEASURED, [COUNTER_SENT] = UNMEASURED}};
    usage_read_network(getpid(), family->counters);
    family->start_ns = family->read_ns = clock_now_ns();
}

bool family_attach(struct family *family, pid_t pid, struct error *err)
{
    *family = (struct family){
        pid, .counters = {UNMEASURED, UNMEASURED, UNMEASURED, UNMEASURED, UNMEASURED}};
    struct usage usage;
    if (usage_read(pid, &usage)) {
        family_read(family);
        family->start_ns = family->read_ns;
        if (!family->has_ended) {
            return true;
        }
        errno = ESRCH;
    }
    process_refusal(pid, err);
    return false;
}

bool family_has_ended(const struct family *family)
{
    struct usage usage;
    return family->has_ended || !usage_read(family->pid, &usage) || usage.has_ended;
}

void family_signal(const struct family *family, int number)
{
    for (size_t i = 0; i < family->members.count; i++) {
        const struct member *member = &family->members.items[i];
        struct usage usage;
        if (usage_read(member->kinship.pid, &usage) && usage.birth == member->usage.birth) {
            kill(member->kinship.pid, number);
        }
    }
}

void family_deinit(struct family *family)
{
    array_deinit(&family->members);
}
