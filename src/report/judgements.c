#include "report/judgements.h"

#include <math.h>

#include "render/writers.h"
#include "report/amounts.h"

static size_t count_verdicts(const struct judgement_list *judgements, enum gate_verdict verdict)
{
    size_t count = 0;
    for (size_t i = 0; i < judgements->count; i++) {
        count += judgements->items[i].verdict == verdict;
    }
    return count;
}

void judgements_add_verdict(struct report *report, const struct judgement_list *judgements)
{
    const char *verdict = gate_verdict_name(gate_worst(judgements));
    document_fact(&report->document, "verdict", value_text(verdict));
    if (judgements->count > 0) {
        document_line(&report->document, "Verdict: %s  (%zu of %s)", verdict,
                      count_verdicts(judgements, gate_worst(judgements)),
                      report_counted(report, (int64_t)judgements->count, "rule", NULL));
    }
}

static const char *describe_interval(struct document *document, const struct judgement *judgement)
{
    return isnan(judgement->low) || isinf(judgement->high)
               ? NULL
               : document_printf(document, "%s to %s",
                                 value_amount(document, judgement->low, judgement->unit).shown,
                                 value_amount(document, judgement->high, judgement->unit).shown);
}

static const char *advise(struct document *document, const struct judgement *judgement)
{
    if (isnan(judgement->more_runs)) {
        return judgement->remark;
    }
    return isinf(judgement->more_runs)
               ? "too close to the limit for more runs to settle it"
               : document_printf(document, "about %.0f more run%s%s might settle it",
                                 judgement->more_runs, judgement->more_runs == 1 ? "" : "s",
                                 isnan(judgement->baseline) ? "" : " a side");
}

void judgements_add_table(struct report *report, const struct judgement_list *judgements)
{
    static const struct table_column columns[] = {
        {"verdict", "Verdict", COLUMN_TEXT},
        {"rule", "Rule", COLUMN_CODE},
        {"value", "Value", COLUMN_NUMBER},
        {"limit", "Limit", COLUMN_NUMBER},
        {"baseline", "Baseline", COLUMN_NUMBER},
        {NULL, "Change", COLUMN_NUMBER},
        {NULL, "Interval", COLUMN_NUMBER},
        {NULL, "Note", COLUMN_TEXT},
        {"unit"},
        {"low"},
        {"high"},
        {"more_runs"},
    };
    struct document *document = &report->document;
    struct section *table = document_table(document, "rules", "RULES", columns, COUNT_OF(columns));
    table->is_grid = true;
    for (size_t i = 0; i < judgements->count; i++) {
        const struct judgement *judgement = &judgements->items[i];
        const struct value values[COUNT_OF(columns)] = {
            value_text(gate_verdict_name(judgement->verdict)),
            value_text(judgement->rule),
            value_amount(document, judgement->value, judgement->unit),
            value_amount(document, judgement->limit, judgement->unit),
            value_amount(document, judgement->baseline, judgement->unit),
            value_growth(document, judgement->baseline, judgement->value),
            value_text(describe_interval(document, judgement)),
            value_text(advise(document, judgement)),
            value_text(unit_name(judgement->unit)),
            value_real(document, judgement->low, 0),
            value_real(document, judgement->high, 0),
            value_real(document, judgement->more_runs, 0),
        };
        memcpy(document_row(document, table, FOR_ALL)->values, values, sizeof values);
    }
}

static void build(struct report *report, void *context)
{
    const struct check_result *result = context;
    struct document *document = &report->document;
    const size_t *runs = result->run_counts;
    judgements_add_verdict(report, &result->judgements);
    document_fact(document, "runs",
                  value_count(document, runs[AFTER] == 0 ? -1 : (int64_t)runs[AFTER]));
    document_fact(document, "baseline_runs",
                  value_count(document, runs[BEFORE] == 0 ? -1 : (int64_t)runs[BEFORE]));
    if (runs[BEFORE] > 0) {
        document_line(document, "Runs: %zu, and %zu in the baseline", runs[AFTER], runs[BEFORE]);
    } else if (runs[AFTER] > 0) {
        document_line(document, "Runs: %zu", runs[AFTER]);
    }
    judgements_add_table(report, &result->judgements);
    warning_add_all(&document->warnings, &result->warnings);
}

bool check_write(const struct check_result *result, const struct report_options *options,
                 struct sink *out, struct error *err)
{
    return report_write(options, build, (void *)result, out, err);
}

static void write_case(const struct judgement *judgement, struct buffer *out)
{
    CLEANUP(document_deinit) struct document words = {0};
    const char *interval = describe_interval(&words, judgement);
    const char *advice = advise(&words, judgement);
    const char *value = value_amount(&words, judgement->value, judgement->unit).shown;
    const char *limit = value_amount(&words, judgement->limit, judgement->unit).shown;
    const char *message = document_printf(
        &words, "%s: %s against a limit of %s%s%s%s%s", gate_verdict_name(judgement->verdict),
        value == NULL ? "unknown" : value, limit == NULL ? "unknown" : limit,
        interval == NULL ? "" : "; interval ", interval == NULL ? "" : interval,
        advice == NULL ? "" : "; ", advice == NULL ? "" : advice);
    buffer_append_text(out, "    <testcase classname=\"tracegist.check\" name=\"");
    xml_append_escaped(out, str_from(judgement->rule));
    buffer_append_text(out, "\">\n      ");
    buffer_append_text(out, judgement->verdict == GATE_PASS   ? "<system-out>"
                            : judgement->verdict == GATE_FAIL ? "<failure message=\""
                                                              : "<skipped message=\"");
    xml_append_escaped(out, str_from(message));
    buffer_append_text(out, judgement->verdict == GATE_PASS ? "</system-out>" : "\"/>");
    buffer_append_text(out, "\n    </testcase>\n");
}

void check_write_junit(const struct check_result *result, struct sink *out)
{
    const struct judgement_list *judgements = &result->judgements;
    buffer_printf(&out->pending,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite "
                  "name=\"tracegist check\" "
                  "tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"%zu\">\n",
                  judgements->count, count_verdicts(judgements, GATE_FAIL),
                  count_verdicts(judgements, GATE_INCONCLUSIVE));
    for (size_t i = 0; i < judgements->count; i++) {
        write_case(&judgements->items[i], &out->pending);
    }
    buffer_append_text(&out->pending, "    <system-err>");
    for (size_t i = 0; i < result->warnings.all.count; i++) {
        xml_append_escaped(&out->pending, str_from(result->warnings.all.items[i].message));
        buffer_append_char(&out->pending, '\n');
    }
    buffer_append_text(&out->pending, "</system-err>\n  </testsuite>\n</testsuites>\n");
}
