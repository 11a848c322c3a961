#include "report/allocs_instruments.h"

#include "report/allocs_header.h"

enum { LIVE_BYTES, LIVE_COUNT, BYTES, COUNT, CATEGORY };

static struct value *add_category(struct document *document, struct section *table,
                                  enum audience audience, const struct heap_category *category)
{
    struct value *values = document_row(document, table, audience)->values;
    values[LIVE_BYTES] = allocs_bytes(document, category->live.bytes);
    values[LIVE_COUNT] = value_integer(document, category->live.count);
    values[BYTES] = allocs_bytes(document, category->allocated.bytes);
    values[COUNT] = value_integer(document, category->allocated.count);
    return values;
}

static const char *more(struct report *report, size_t count, const char *noun, const char *plural)
{
    return document_printf(&report->document, "(%s)",
                           report_counted(report, (int64_t)count, noun, plural));
}

void allocs_add_categories(struct naming *naming, const struct allocations *all, size_t rows)
{
    static const struct table_column columns[] = {
        {"live_bytes", "Live", COLUMN_NUMBER, 7}, {"live_count", "Live blocks", COLUMN_NUMBER},
        {"bytes", "Allocated", COLUMN_NUMBER},    {"count", "Allocations", COLUMN_NUMBER},
        {"category", "Category", COLUMN_CODE},
    };
    struct document *document = &naming->report->document;
    struct section *table =
        document_table(document, "categories", "CATEGORIES", columns, COUNT_OF(columns));
    table->is_grid = true;
    size_t shown = SMALLER(all->categories.count, rows);
    struct heap_category rest = {0};
    for (size_t i = 0; i < all->categories.count; i++) {
        const struct heap_category *category = &all->categories.items[i];
        if (i < shown) {
            add_category(document, table, FOR_ALL, category)[CATEGORY] =
                naming_value(naming, profile_text(naming->profile, category->name));
        } else {
            heap_amount_add(&rest.allocated, category->allocated);
            heap_amount_add(&rest.live, category->live);
        }
    }
    size_t left_out = all->categories.count - shown;
    document_fact(document, "categories_left_out", value_unsigned(document, left_out));
    if (left_out > 0) {
        add_category(document, table, FOR_PEOPLE, &rest)[CATEGORY] =
            value_text(more(naming->report, left_out, "more category", "more categories"));
    }
}

static struct value size_value(struct document *document, int64_t bytes)
{
    return bytes == UNKNOWN ? (struct value){0} : value_weight(document, bytes, UNIT_BYTES);
}

void allocs_add_regions(struct report *report, const struct allocations *all, size_t rows)
{
    enum { DIRTY, SWAPPED, RESIDENT, VIRTUAL, REGIONS, TYPE };
    static const struct table_column columns[] = {
        {"dirty_bytes", "Dirty", COLUMN_NUMBER, 7},    {"swapped_bytes", "Swapped", COLUMN_NUMBER},
        {"resident_bytes", "Resident", COLUMN_NUMBER}, {"virtual_bytes", "Virtual", COLUMN_NUMBER},
        {"count", "Regions", COLUMN_NUMBER},           {"type", "Type", COLUMN_CODE},
    };
    struct document *document = &report->document;
    struct section *table =
        document_table(document, "regions", "VM REGIONS", columns, COUNT_OF(columns));
    table->is_grid = true;
    size_t shown = SMALLER(all->regions.count, rows);
    for (size_t i = 0; i < shown; i++) {
        const struct heap_region *region = &all->regions.items[i];
        struct value *values = document_row(document, table, FOR_ALL)->values;
        values[DIRTY] = size_value(document, region->dirty_bytes);
        values[SWAPPED] = size_value(document, region->swapped_bytes);
        values[RESIDENT] = size_value(document, region->resident_bytes);
        values[VIRTUAL] = size_value(document, region->virtual_bytes);
        values[REGIONS] = value_integer(document, region->count);
        values[TYPE] = value_text(profile_text(all->view.selection.profile, region->type));
    }
    size_t left_out = all->regions.count - shown;
    document_fact(document, "regions_left_out", value_unsigned(document, left_out));
    if (left_out > 0) {
        document_row(document, table, FOR_PEOPLE)->values[TYPE] =
            value_text(more(report, left_out, "more type", NULL));
    }
}
