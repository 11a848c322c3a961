// The start and end of a run, its conditions, and what its recorder could not see.
#include <inttypes.h>
#include <stdio.h>

#include "format/tgist/reader.h"

static struct conditions *conditions_of(struct tgist_reader *reader)
{
    return &reader->profile->runs.items[reader->run.index].conditions;
}

bool tgist_open_run(struct tgist_reader *reader, struct error *err)
{
    tgist_close_run(reader);
    struct profile *profile = reader->profile;
    struct tgist_run *run = &reader->run;
    if (!profile_add_run(profile, ++reader->run_count, &run->index, err) ||
        !profile_add_table(profile, run->index, STR("samples"), &run->table, err)) {
        return false;
    }
    struct table *table = &profile->tables.items[run->table];
    table->has_stacks = table->has_times = true;
    table->rank = RANK_TIME;
    table->unit = UNIT_NS;
    run->is_open = true;
    ARRAY_EXTEND(&run->strings, 1);
    ARRAY_EXTEND(&run->images, 1);
    ARRAY_EXTEND(&run->location_ends, 1);
    ARRAY_EXTEND(&run->stacks, 1);
    ARRAY_EXTEND(&run->threads, 1);
    return true;
}

bool tgist_on_conditions(struct tgist_reader *reader, struct cursor *in, struct error *err)
{
    (void)err;
    struct conditions *conditions = conditions_of(reader);
    uint64_t flags = cursor_varint(in);
    conditions->is_attached = (flags & TGIST_ATTACHED) != 0;
    reader->profile->tables.items[reader->run.table].has_timed_waits =
        (flags & TGIST_HAS_WAITS) != 0;
    conditions->sample_period_ns = tgist_read_time(in);
    conditions->target_pid = (int64_t)tgist_read_below(in, INT32_MAX);
    conditions->core_count = (int64_t)tgist_read_below(in, INT32_MAX);
    conditions->load_hundredths = (int64_t)tgist_read_below(in, INT32_MAX);
    string_id *texts[] = {&conditions->target_path, &conditions->sampler,    &conditions->recorder,
                          &conditions->platform,    &conditions->os_version, &conditions->model};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        *texts[i] = profile_intern(reader->profile, tgist_read_text(in));
    }
    conditions->target_name = profile_intern(
        reader->profile, str_base_name(profile_str(reader->profile, conditions->target_path)));
    return true;
}

bool tgist_on_end(struct tgist_reader *reader, struct cursor *in, struct error *err)
{
    (void)err;
    int64_t duration_ns = tgist_read_time(in);
    reader->run.last_ns = LARGER(reader->run.last_ns, duration_ns);
    tgist_close_run(reader);
    return true;
}

bool tgist_on_gap(struct tgist_reader *reader, struct cursor *in, struct error *err)
{
    (void)err;
    uint64_t kind = cursor_varint(in);
    int64_t amount = tgist_read_time(in);
    if (kind < TGIST_GAP_KINDS) {
        reader->run.gaps[kind] = SMALLER(reader->run.gaps[kind] + amount, MAX_TIME_NS);
    }
    return true;
}

static double percent(int64_t part, int64_t whole)
{
    return 100.0 * (double)part / (double)LARGER(LARGER(whole, part), 1);
}

static void tell_losses(const struct tgist_run *run, struct warning_list *list)
{
    if (run->gaps[TGIST_GAP_LOST] > 0) {
        warning_add(list, SEVERITY_WARNING, "lost_samples",
                    "%" PRId64 " samples and other records were lost, because the recorder fell "
                    "behind; lower --rate, or leave it a core",
                    run->gaps[TGIST_GAP_LOST]);
    }
    if (run->gaps[TGIST_GAP_DROPPED] > 0) {
        warning_add(list, SEVERITY_WARNING, "lost_samples",
                    "%" PRId64 " samples or events from inside the program were lost, because "
                    "the recorder fell behind; leave it a core",
                    run->gaps[TGIST_GAP_DROPPED]);
    }
    if (run->gaps[TGIST_GAP_NOT_PRELOADED] > 0) {
        warning_add(list, SEVERITY_WARNING, "not_preloaded",
                    "the program did not load the timer sampler, as a static or setuid one "
                    "cannot, so its CPU time has no stacks; link it dynamically, or use "
                    "--sampler perf");
    }
    if (run->gaps[TGIST_GAP_WAIT_REFUSED] > 0) {
        warning_add(list, SEVERITY_WARNING, "waits_without_stacks",
                    "the stacks of some blocked threads could not be read: that needs the right "
                    "to trace them (kernel.yama.ptrace_scope)");
    }
    if (run->gaps[TGIST_GAP_OUTLIVED] > 0) {
        warning_add(list, SEVERITY_NOTE, "outlived",
                    "the recording ends with the program, and %" PRId64 " of its children ran on",
                    run->gaps[TGIST_GAP_OUTLIVED]);
    }
}

/// What is too small to change a reading is passed over.
static void tell_blind_spots(const struct tgist_run *run, bool is_timer, struct warning_list *list)
{
    const int64_t least_ns = 10 * NS_PER_MS;
    double kernel = percent(run->gaps[TGIST_GAP_KERNEL], run->cpu_ns);
    if (kernel >= 1 && run->gaps[TGIST_GAP_KERNEL] >= least_ns) {
        warning_add(list, SEVERITY_NOTE, "kernel_not_sampled",
                    "%.0f%% of the CPU time was in the kernel, which this user may not sample; "
                    "--sampler timer, or root, charges it to its callers",
                    kernel);
    }
    double unsampled = percent(run->gaps[TGIST_GAP_UNSAMPLED], run->cpu_ns);
    if (unsampled >= 3 && run->gaps[TGIST_GAP_UNSAMPLED] >= least_ns) {
        warning_add(list, SEVERITY_NOTE, "not_sampled",
                    "%.0f%% of the CPU time is known only from the kernel's account, such as the "
                    "start and end of short processes%s; it is the row [not sampled]",
                    unsampled,
                    is_timer ? ", ticks missed on a busy machine, and children that are static or "
                               "have a cleared environment"
                             : "");
    }
    double incomplete = percent(run->gaps[TGIST_GAP_INCOMPLETE], run->sample_count);
    if (incomplete >= 1 && run->gaps[TGIST_GAP_INCOMPLETE] > 2) {
        warning_add(list, SEVERITY_WARNING, "incomplete_stacks",
                    "%.0f%% of the stacks do not reach their thread's root, so outer callers' "
                    "totals are too low: they are too deep, or pass through code without unwind "
                    "information. --show-system shows them under [incomplete stack]",
                    incomplete);
    }
    double guessed = percent(run->gaps[TGIST_GAP_WAIT_GUESSED], run->blocked_ns);
    if (guessed >= 5 && run->gaps[TGIST_GAP_WAIT_GUESSED] >= least_ns) {
        warning_add(list, SEVERITY_NOTE, "brief_waits",
                    "%.0f%% of the blocked time was in waits too brief to look at; each has the "
                    "stack of a wait of like length in its thread",
                    guessed);
    }
}

/// Timers fire at the kernel's tick, whatever rate was asked for.
static void name_sampler(struct tgist_reader *reader)
{
    struct conditions *conditions = conditions_of(reader);
    struct str sampler = profile_str(reader->profile, conditions->sampler);
    if (str_is(sampler, "timer") && reader->run.sample_count > 0) {
        conditions->sample_period_ns = reader->run.sampled_ns / reader->run.sample_count;
    }
    char name[256];
    snprintf(name, sizeof name, "%.*s sampler at %.0f Hz", STR_ARGS(sampler),
             (double)NS_PER_S / (double)LARGER(conditions->sample_period_ns, 1));
    conditions->template_name = profile_intern(reader->profile, str_from(name));
}

void tgist_close_run(struct tgist_reader *reader)
{
    struct tgist_run *run = &reader->run;
    if (run->is_open) {
        struct table *table = &reader->profile->tables.items[run->table];
        table->row_count = (int64_t)table->samples.count;
        conditions_of(reader)->duration_ns = run->last_ns;
        name_sampler(reader);
        tell_losses(run, &reader->profile->warnings);
        bool is_timer =
            str_is(profile_str(reader->profile, conditions_of(reader)->sampler), "timer");
        tell_blind_spots(run, is_timer, &reader->profile->warnings);
    }
    ledger_finish(&run->ledger, run->last_ns);
    array_deinit(&run->strings);
    array_deinit(&run->images);
    array_deinit(&run->frames);
    array_deinit(&run->location_ends);
    array_deinit(&run->stacks);
    array_deinit(&run->threads);
    array_deinit(&run->signpost_names);
    *run = (struct tgist_run){0};
}
