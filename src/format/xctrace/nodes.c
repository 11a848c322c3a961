#include "format/xctrace/nodes.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/number.h"
#include "format/importer.h"
#include "format/xctrace/cells.h"
#include "format/xctrace/scan.h"

/// References let a few bytes stand for many frames. Real exports copy less than one per byte.
enum { COPIES_PER_BYTE = 16, FREE_COPIES = 16 * 1000 * 1000 };

struct node_reader {
    struct xml_reader *xml;
    struct profile *profile;
    struct cell_reader cells;

    // The latest schema. Only the first node of several has one.
    struct str schema_name;
    size_t column_count;
    struct column columns[MAX_COLUMNS];
    struct ref_start ref_starts[MAX_COLUMNS];
    struct cell row[MAX_COLUMNS];
    struct arena arena;

    uint32_t run_position;
    bool node_has_table;
    bool table_is_open;
    struct table_reader table;
    struct buffer text;
};

static void node_reader_release(struct node_reader **held)
{
    struct node_reader *reader = *held;
    cell_reader_deinit(&reader->cells);
    arena_deinit(&reader->arena);
    table_reader_deinit(&reader->table);
    buffer_deinit(&reader->text);
    memory_free(reader);
}

/// Moves to the next element inside the one at `depth`. Sets `*found` to false at its end.
static bool next_child(struct xml_reader *xml, size_t depth, bool *found, struct error *err)
{
    *found = false;
    while (!*found && xml->depth >= depth && xml->token != XML_CUT_OFF) {
        if (!xml_next(xml, err)) {
            return false;
        }
        *found = xml->token == XML_START;
    }
    return true;
}

/// The depth at which next_child finds the children of the element that has just started.
static size_t inside(const struct xml_reader *xml)
{
    return xml->depth + xml->is_empty;
}

static bool find_run(struct node_reader *reader, uint32_t *run, struct error *err)
{
    struct profile *profile = reader->profile;
    for (size_t i = profile->runs.count;
         i-- > 0 && profile->runs.items[i].origin == profile->origins.count - 1;) {
        if (!profile->runs.items[i].is_toc &&
            profile->runs.items[i].position == reader->run_position) {
            *run = (uint32_t)i;
            return true;
        }
    }
    return profile_add_run(profile, reader->run_position, run, err);
}

static bool close_table(struct node_reader *reader, struct error *err)
{
    bool ok = !reader->table_is_open || table_reader_finish(&reader->table, err);
    reader->cells.frames_copied += reader->table.frames_copied;
    table_reader_deinit(&reader->table);
    reader->table_is_open = false;
    return ok;
}

static bool open_table(struct node_reader *reader, struct str name, size_t column_count,
                       struct error *err)
{
    struct profile *profile = reader->profile;
    uint32_t run = 0;
    if (!find_run(reader, &run, err)) {
        return false;
    }
    reader->node_has_table = true;
    uint32_t open = reader->table.table;
    if (reader->table_is_open && profile->tables.items[open].run == run &&
        str_equal(profile_str(profile, profile->tables.items[open].name), name)) {
        table_reader_start_part(&reader->table, reader->columns, column_count);
        return true;
    }
    reader->table_is_open =
        close_table(reader, err) &&
        table_reader_init(&reader->table, profile, run, name, reader->columns, column_count, err);
    return reader->table_is_open;
}

static bool read_column(struct node_reader *reader, struct column *column, struct error *err)
{
    struct xml_reader *xml = reader->xml;
    *column = (struct column){STR(""), STR("")};
    bool found = false;
    for (size_t depth = inside(xml); next_child(xml, depth, &found, err);) {
        if (!found) {
            return true;
        }
        bool is_mnemonic = str_is(xml->name, "mnemonic");
        bool is_type = str_is(xml->name, "engineering-type");
        if (!xml_read_text(xml, &reader->text, err)) {
            return false;
        }
        struct str text = str_trim(buffer_str(&reader->text));
        if (is_mnemonic || is_type) {
            *(is_type ? &column->type : &column->mnemonic) =
                (struct str){arena_copy(&reader->arena, text), text.length};
        }
    }
    return false;
}

static bool read_schema(struct node_reader *reader, struct error *err)
{
    struct xml_reader *xml = reader->xml;
    arena_deinit(&reader->arena);
    struct str name = xml_find(xml, "name");
    reader->schema_name = (struct str){arena_copy(&reader->arena, name), name.length};
    reader->column_count = 0;
    bool found = false;
    for (size_t depth = inside(xml); next_child(xml, depth, &found, err);) {
        if (!found) {
            return xml->token == XML_CUT_OFF ||
                   open_table(reader, reader->schema_name, reader->column_count, err);
        }
        if (reader->column_count == MAX_COLUMNS) {
            return error_set(err, ERROR_INPUT, "a table has more than the limit of %d columns",
                             MAX_COLUMNS);
        }
        if (!(str_is(xml->name, "col")
                  ? read_column(reader, &reader->columns[reader->column_count++], err)
                  : xml_skip_element(xml, err))) {
            return false;
        }
    }
    return false;
}

/// Reads the cells of the row that has just started, and gives their number.
static bool read_cells(struct node_reader *reader, size_t *count, struct error *err)
{
    struct xml_reader *xml = reader->xml;
    size_t depth = inside(xml);
    for (*count = 0; xml->depth >= depth && xml->token != XML_CUT_OFF; ++*count) {
        size_t column = SMALLER(*count, MAX_COLUMNS - 1);
        uint64_t id = 0;
        const char *after = scan_ref(xml->next, &reader->ref_starts[column], &id);
        if (after != NULL) {
            xml->next = after;
            reader->row[column] = cell_reader_resolve(&reader->cells, id);
            continue;
        }
        bool found = false;
        if (!next_child(xml, depth, &found, err)) {
            return false;
        }
        if (!found) {
            break;
        }
        if (xml->is_empty && xml->attribute_count == 1) {
            ref_start_set(&reader->ref_starts[column], xml->name);
        }
        if (!cell_reader_read(&reader->cells, &reader->row[column], err)) {
            return false;
        }
    }
    return true;
}

static bool read_row(struct node_reader *reader, struct error *err)
{
    size_t count = 0;
    if (!read_cells(reader, &count, err)) {
        return false;
    }
    if (reader->xml->token == XML_CUT_OFF) {
        return true;
    }
    if (count != reader->column_count) {
        return error_set(err, ERROR_INPUT,
                         "it has %zu cells where the schema has %zu columns, so the file is "
                         "damaged; export it again",
                         count, reader->column_count);
    }
    if (reader->cells.frames_copied + reader->table.frames_copied >
        xml_offset(reader->xml) * COPIES_PER_BYTE + FREE_COPIES) {
        return error_set(err, ERROR_INPUT,
                         "its references expand to more than the limit of %d frames a byte, which "
                         "no real export does",
                         COPIES_PER_BYTE);
    }
    return table_reader_add_row(&reader->table, reader->row, err);
}

/// The tables of Allocations and Leaks have no schema: each row carries attributes.
static bool count_attribute_row(struct node_reader *reader, struct error *err)
{
    static const struct {
        const char *attribute;
        const char *table;
    } kinds[] = {{"leaked-object", "Leaks"},
                 {"count-persistent", "Allocations Statistics"},
                 {"responsible-caller", "Allocations List"},
                 {"resident-%", "VM Tracker"}};
    const char *name = "a table without a schema";
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        name = xml_find(reader->xml, kinds[i].attribute).length > 0 ? kinds[i].table : name;
    }
    if (!reader->node_has_table && !open_table(reader, str_from(name), 0, err)) {
        return false;
    }
    reader->profile->tables.items[reader->table.table].row_count++;
    return xml_skip_element(reader->xml, err);
}

static bool read_node_child(struct node_reader *reader, bool *has_schema, struct error *err)
{
    struct xml_reader *xml = reader->xml;
    if (!str_is(xml->name, "row")) {
        bool is_schema = str_is(xml->name, "schema");
        *has_schema |= is_schema;
        return is_schema ? read_schema(reader, err) : xml_skip_element(xml, err);
    }
    if (!*has_schema && xml->attribute_count > 0) {
        return count_attribute_row(reader, err);
    }
    uint64_t offset = xml_offset(xml);
    if (reader->column_count == 0) {
        return error_set(err, ERROR_INPUT,
                         "at byte %" PRIu64 ": a row comes before any <schema> with columns, so "
                         "its cells have no meaning; export the table again",
                         offset);
    }
    if (!*has_schema && !open_table(reader, reader->schema_name, reader->column_count, err)) {
        return false;
    }
    *has_schema = true;
    int64_t number = reader->profile->tables.items[reader->table.table].row_count + 1;
    return read_row(reader, err) ||
           error_wrap(err, "row %" PRId64 " (byte %" PRIu64 ")", number, offset);
}

/// Takes 2 from "//trace-toc[1]/run[2]/data[1]/table[11]", or from run[@number="2"].
static uint32_t run_position(struct str xpath)
{
    struct str rest = str_skip(xpath, str_find(xpath, STR("/run[")));
    struct str digits = str_skip(str_take_until(&rest, ']'), strlen("/run["));
    if (str_take_prefix(&digits, "@number=") && digits.length > 2) {
        digits = str_skip(str_head(digits, digits.length - 1), 1);
    }
    uint64_t position = 0;
    return number_parse_decimal(digits, &position) && position <= INT32_MAX ? (uint32_t)position
                                                                            : 1;
}

static bool read_node(struct node_reader *reader, struct error *err)
{
    struct xml_reader *xml = reader->xml;
    reader->run_position = run_position(xml_find(xml, "xpath"));
    reader->node_has_table = false;
    bool has_schema = false;
    bool found = false;
    for (size_t depth = inside(xml); next_child(xml, depth, &found, err);) {
        if (!found) {
            return true;
        }
        if (!read_node_child(reader, &has_schema, err)) {
            return false;
        }
    }
    return false;
}

static bool finish(struct node_reader *reader, struct error *err)
{
    uint64_t count = reader->cells.unresolved_count;
    if (count > 0) {
        warning_add(&reader->profile->warnings, SEVERITY_WARNING, "dangling_ref",
                    "%s has %" PRIu64 " dangling ref%s to ids that it does not define, as when "
                    "rows were removed; lost frames and stacks show as " UNRESOLVED_NAME,
                    import_file_name(reader->profile), count, count == 1 ? "" : "s");
    }
    return close_table(reader, err);
}

bool nodes_read(struct xml_reader *xml, struct profile *profile, struct error *err)
{
    CLEANUP(node_reader_release) struct node_reader *reader = memory_allocate(1, sizeof *reader);
    reader->xml = reader->cells.xml = xml;
    reader->profile = reader->cells.profile = profile;
    bool found = false;
    for (size_t depth = inside(xml); next_child(xml, depth, &found, err);) {
        if (!found) {
            return finish(reader, err);
        }
        if (!(str_is(xml->name, "node") ? read_node(reader, err) : xml_skip_element(xml, err))) {
            return false;
        }
    }
    return false;
}
