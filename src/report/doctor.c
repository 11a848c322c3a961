#include "report/doctor.h"

#include <inttypes.h>

static void add_checks(struct document *document, const struct checkup *checkup)
{
    static const char *const statuses[] = {[HEALTH_WORKS] = "works",
                                           [HEALTH_LIMITED] = "limited",
                                           [HEALTH_UNAVAILABLE] = "unavailable"};
    static const struct table_column columns[] = {{"name", "check", COLUMN_TEXT},
                                                  {"status", "status", COLUMN_TEXT},
                                                  {"detail", "detail", COLUMN_TEXT},
                                                  {"remedy", "", COLUMN_DATA}};
    struct section *table =
        document_table(document, "checks", "CHECKS", columns, COUNT_OF(columns));
    table->is_grid = true;
    for (size_t i = 0; i < checkup->findings.count; i++) {
        const struct finding *finding = &checkup->findings.items[i];
        struct value *values = document_row(document, table, FOR_ALL)->values;
        values[0] = value_text(finding->name);
        values[1] = value_text(statuses[finding->health]);
        values[2] = value_text(finding->detail);
        values[3] = value_text(finding->remedy);
    }
}

static void add_remedies(struct document *document, const struct checkup *checkup)
{
    static const struct table_column columns[] = {{NULL, "check", COLUMN_TEXT},
                                                  {NULL, "remedy", COLUMN_TEXT}};
    struct section *table = document_table(document, NULL, "REMEDIES", columns, COUNT_OF(columns));
    table->is_grid = true;
    for (size_t i = 0; i < checkup->findings.count; i++) {
        const struct finding *finding = &checkup->findings.items[i];
        if (finding->remedy != NULL) {
            struct value *values = document_row(document, table, FOR_PEOPLE)->values;
            values[0] = value_text(finding->name);
            values[1] = value_text(finding->remedy);
        }
    }
}

void doctor_build(struct report *report, void *context)
{
    const struct checkup *checkup = context;
    struct document *document = &report->document;
    document_fact(document, "version", value_text(TRACEGIST_VERSION));
    document_fact(document, "system", value_text(checkup->system));
    document_fact(document, "cpu", value_text(checkup->cpu));
    document_fact(document, "cores", value_integer(document, checkup->cores));
    document_line(document, "tracegist " TRACEGIST_VERSION "  System: %s  Cores: %" PRId64,
                  checkup->system, checkup->cores);
    document_line(document,
                  "Reading profiles, .trace bundles included, needs none of what follows.");
    add_checks(document, checkup);
    add_remedies(document, checkup);
}
