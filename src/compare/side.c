#include "compare/side.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "profile/heap.h"

static bool has_samples(const struct profile *profile, uint32_t recording)
{
    for (size_t i = 0; i < profile->tables.count; i++) {
        const struct table *table = &profile->tables.items[i];
        if (profile->runs.items[table->run].recording == recording && table->samples.count > 0 &&
            table->rank != RANK_OTHER) {
            return true;
        }
    }
    return false;
}

static bool has_data(const struct profile *profile, uint32_t recording)
{
    for (size_t i = 0; i < profile->heaps.count; i++) {
        if (profile->runs.items[profile->heaps.items[i].run].recording == recording) {
            return true;
        }
    }
    for (size_t i = 0; i < profile->tables.count; i++) {
        const struct table *table = &profile->tables.items[i];
        if (profile->runs.items[table->run].recording == recording &&
            (table->samples.count > 0 || table->row_count > 0)) {
            return true;
        }
    }
    return false;
}

static void add_run(struct side *side, uint32_t recording)
{
    for (size_t i = 0; i < side->recordings.count; i++) {
        if (side->recordings.items[i] == recording) {
            return;
        }
    }
    ARRAY_PUSH(&side->recordings, recording);
}

static bool add_runs_of_file(struct side *side, uint32_t origin, struct error *err)
{
    const struct profile *profile = side->profile;
    const struct run *last = NULL;
    bool is_toc = false;
    for (size_t i = 0; i < profile->runs.count; i++) {
        const struct run *run = &profile->runs.items[i];
        is_toc |= run->origin == origin && run->is_toc;
        if (run->origin != origin || run->is_toc || !query_allows_run(&side->query, run) ||
            !has_data(profile, run->recording)) {
            continue;
        }
        if (profile->origins.items[origin].repeats_runs) {
            add_run(side, run->recording);
        }
        bool is_better = last == NULL || (has_samples(profile, run->recording) ==
                                                  has_samples(profile, last->recording)
                                              ? run->number > last->number
                                              : has_samples(profile, run->recording));
        last = is_better ? run : last;
    }
    if (last != NULL) {
        add_run(side, last->recording);
    }
    return last != NULL || is_toc ||
           error_set(err, ERROR_INPUT,
                     "%s has no samples%s, so it cannot count as a run; record it again",
                     profile_text(profile, profile->origins.items[origin].name),
                     side->query.run == 0 ? "" : " in that run");
}

bool side_refuse_truncated(const struct warning_list *warnings, struct error *err)
{
    for (size_t i = 0; i < warnings->all.count; i++) {
        const struct warning *warning = &warnings->all.items[i];
        if (strcmp(warning->code, "truncated") == 0) {
            return error_set(err, ERROR_INPUT,
                             "a part of the data could pass for a speed-up, so it is refused: %s",
                             warning->message);
        }
    }
    return true;
}

bool side_init(struct side *side, const struct profile *profile, struct query query,
               struct error *err)
{
    *side = (struct side){profile, query};
    side->query.by_thread = false;
    if (!side_refuse_truncated(&profile->warnings, err)) {
        return false;
    }
    warning_add_all(&side->warnings, &profile->warnings);
    for (uint32_t i = 0; i < profile->origins.count; i++) {
        if (!add_runs_of_file(side, i, err)) {
            return false;
        }
    }
    return side->recordings.count > 0 ||
           error_set(err, ERROR_INPUT,
                     "%s is only a table of contents and has no samples; add the exported table",
                     profile_text(profile, profile->origins.items[0].name));
}

void side_deinit(struct side *side)
{
    array_deinit(&side->recordings);
    warning_list_deinit(&side->warnings);
}

struct query side_query(const struct side *side, size_t run)
{
    struct query query = side->query;
    query.only_recording = side->recordings.items[run] + 1;
    return query;
}

bool side_has_samples(const struct side *side, size_t run)
{
    return has_samples(side->profile, side->recordings.items[run]);
}

void side_warn_of_broken_intervals(struct side *side, const char *name, int64_t count)
{
    if (count > 0) {
        warning_add(&side->warnings, SEVERITY_NOTE, "broken_intervals",
                    "intervals of %s that never ended, or that overlap with one id, are left out",
                    name);
    }
}

void side_take_warnings(struct side *side, const struct warning_list *warnings)
{
    // What one run's view warns of, those of the other runs would repeat with other figures.
    for (size_t i = 0; i < warnings->all.count; i++) {
        const struct warning *warning = &warnings->all.items[i];
        if (!warning_list_has(&side->warnings, warning->code) &&
            strcmp(warning->code, "waiting_left_out") != 0) {
            warning_add(&side->warnings, warning->severity, warning->code, "%s", warning->message);
        }
    }
}

bool run_view_init(struct run_view *run_view, struct side *side, size_t run, enum metric metric,
                   struct error *err)
{
    run_view->query = side_query(side, run);
    run_view->query.metric = metric;
    if (!view_init(&run_view->view, side->profile, &run_view->query, err)) {
        return err->kind == ERROR_USAGE &&
               error_wrap(err, "%s", profile_file_of(side->profile, side->recordings.items[run]));
    }
    if (metric == side->query.metric) {
        side_take_warnings(side, &run_view->view.selection.warnings);
    }
    return true;
}

void run_view_deinit(struct run_view *run_view)
{
    view_deinit(&run_view->view);
}

enum { CONDITION_COUNT = 8 };

static const char *const condition_names[CONDITION_COUNT] = {
    "template", "recorder", "platform", "system version",
    "machine",  "sampler",  "cores",    "sample period"};

/// Appends nothing for a condition that is unknown.
static void describe(const struct side *side, size_t run, size_t condition, struct buffer *out)
{
    const struct conditions *known = &side_run(side, run)->conditions;
    const string_id texts[] = {known->template_name, known->recorder, known->platform,
                               known->os_version,    known->model,    known->sampler};
    // Our samplers' template only repeats the sampler and its rate. The timer's rate is measured,
    // so it differs in every run.
    bool is_ours = str_starts_with(profile_str(side->profile, known->recorder), "tracegist");
    if ((condition == 0 && is_ours) ||
        (condition > COUNT_OF(texts) &&
         str_is(profile_str(side->profile, known->sampler), "timer"))) {
        return;
    }
    if (condition < COUNT_OF(texts)) {
        buffer_append(out, profile_str(side->profile, texts[condition]));
    } else if (condition == COUNT_OF(texts) && known->core_count != UNKNOWN) {
        buffer_printf(out, "%" PRId64, known->core_count);
    } else if (condition > COUNT_OF(texts) && known->sample_period_ns != UNKNOWN) {
        buffer_append_text(out, unit_format_duration(known->sample_period_ns).chars);
    }
}

static void compare_condition(const struct side *before, const struct side *after, size_t condition,
                              struct warning_list *warnings)
{
    CLEANUP(buffer_deinit) struct buffer first = {0};
    CLEANUP(buffer_deinit) struct buffer other = {0};
    size_t count = before->recordings.count;
    for (size_t i = 0; i < count + after->recordings.count; i++) {
        other.length = 0;
        describe(i < count ? before : after, i < count ? i : i - count, condition,
                 first.length == 0 ? &first : &other);
        if (other.length > 0 && !str_equal(buffer_str(&first), buffer_str(&other))) {
            warning_add(warnings, SEVERITY_WARNING, "conditions_differ",
                        "the runs' conditions differ, which can pass for a change: %s \"%s\" "
                        "against \"%s\"",
                        condition_names[condition], buffer_text(&first), buffer_text(&other));
            return;
        }
    }
}

void sides_add_warnings(const struct side *before, const struct side *after,
                        struct warning_list *warnings)
{
    for (size_t condition = 0; condition < CONDITION_COUNT; condition++) {
        compare_condition(before, after, condition, warnings);
    }
    for (size_t i = 0; i < before->warnings.all.count + after->warnings.all.count; i++) {
        bool is_before = i < before->warnings.all.count;
        const struct warning *warning =
            is_before ? &before->warnings.all.items[i]
                      : &after->warnings.all.items[i - before->warnings.all.count];
        bool is_in_both =
            warning_list_has(is_before ? &after->warnings : &before->warnings, warning->code);
        if (!is_in_both || !is_before) {
            warning_add(warnings, warning->severity, warning->code, "%s%s",
                        is_in_both || before->recordings.count == 0 ? ""
                        : is_before                                 ? "before: "
                                                                    : "after: ",
                        warning->message);
        }
    }
}
