#include "format/xctrace/rows.h"

#include <inttypes.h>

/// References let a few bytes stand for many frames. Real exports copy less than one per byte.
enum { COPIES_PER_BYTE = 16, FREE_COPIES = 16 * 1000 * 1000 };

enum { MOST_WAITING_FRAMES = 8192 };

static int64_t rows_read(const struct row_reader *reader)
{
    return reader->table.profile->tables.items[reader->table.table].row_count;
}

static bool blame_row(struct error *err, int64_t number, uint64_t offset)
{
    return error_wrap(err, "row %" PRId64 " (byte %" PRIu64 ")", number, offset);
}

static bool check_copies(const struct row_reader *reader, struct error *err)
{
    return reader->cells.frames_copied + reader->table.frames_copied <=
               reader->waiting_offsets[0] * COPIES_PER_BYTE + FREE_COPIES ||
           error_set(err, ERROR_INPUT,
                     "its references expand to more than the limit of %d frames a byte, which no "
                     "real export does",
                     COPIES_PER_BYTE);
}

bool row_reader_flush(struct row_reader *reader, struct error *err)
{
    struct backlog *backlog = &reader->cells.backlog;
    backlog_settle(backlog);
    for (size_t i = 0; i < reader->waiting_count; i++) {
        const struct cell *cells = &backlog->cells.items[i * reader->column_count];
        if (!table_reader_add_row(&reader->table, cells, err) || !check_copies(reader, err)) {
            return blame_row(err, rows_read(reader), reader->waiting_offsets[i]);
        }
    }
    backlog->cells.count = reader->waiting_count = 0;
    return true;
}

/// Reads what follows `<tag id="1` in `<tag id="1" fmt="1.00 ms">1000000</tag>`.
static const char *scan_number_element(const char *at, const char *end,
                                       const struct column_habit *habit, uint64_t *number)
{
    struct str shown;
    at = scan_value(SCAN(at, "\" fmt=\""), end, &shown);
    return scan_pattern(scan_number(SCAN(at, ">"), number), &habit->end);
}

/// Reads a cell without the tokenizer if it is a reference, a number or empty.
static const char *read_usual_cell(struct backlog *backlog, const struct column_habit *habit,
                                   const struct xml_reader *xml, struct cell *cell)
{
    uint64_t id = 0;
    const char *after = scan_ref_end(scan_pattern(xml->next, &habit->reference), &id);
    if (after != NULL && id < backlog_waiting_limit(backlog)) {
        __builtin_prefetch(&backlog->ids.packed.items[id]);
        *cell = (struct cell){CELL_WAITING_REF, id};
        return after;
    }
    uint64_t number = 0;
    after = scan_digits(scan_pattern(xml->next, &habit->definition), &id);
    after = scan_number_element(after, xml->end, habit, &number);
    if (after != NULL && cell_tag_can_be_number(habit->tag)) {
        *cell = cell_for_number(habit->tag, number);
        backlog_announce(backlog, id);
        backlog_define(backlog, id, *cell);
        return after;
    }
    *cell = (struct cell){CELL_EMPTY, 0};
    return SCAN(xml->next, "<sentinel/>");
}

static void learn_habit(struct column_habit *habit, const struct xml_reader *xml)
{
    if (scan_pattern(xml->name.chars - 1, &habit->definition) != NULL) {
        return;
    }
    habit->tag = cell_tag_of(xml->name);
    habit->reference = pattern_around(STR("<"), xml->name, STR(" ref=\""));
    habit->definition = pattern_around(STR("<"), xml->name, STR(" id=\""));
    habit->end = pattern_around(STR("</"), xml->name, STR(">"));
}

/// Reads the next cell of the row at `depth`, if there is one.
static bool read_any_cell(struct row_reader *reader, size_t depth, struct column_habit *habit,
                          bool *found, struct cell *cell, struct error *err)
{
    struct xml_reader *xml = reader->cells.xml;
    uint64_t id = 0;
    const char *end = SCAN(scan_digits(scan_pattern(xml->next, &habit->definition), &id), "\">");
    if (end != NULL && (habit->tag == TAG_BACKTRACE || habit->tag == TAG_WRAPPED_BACKTRACE)) {
        xml_enter(xml, habit->definition.length - strlen("< id=\""), end);
        return cell_reader_read_stack(&reader->cells, habit->tag, id, &habit->end, cell, err);
    }
    if (!xml_next_child(xml, depth, found, err)) {
        return false;
    }
    if (!*found) {
        return true;
    }
    learn_habit(habit, xml);
    return cell_reader_read(&reader->cells, cell, err);
}

/// Reads the cells of the row that has just started into the backlog.
static bool read_cells(struct row_reader *reader, struct error *err)
{
    struct xml_reader *xml = reader->cells.xml;
    struct backlog *backlog = &reader->cells.backlog;
    size_t depth = xml_inside(xml);
    size_t count = 0;
    ARRAY_RESERVE(&backlog->cells, backlog->cells.count + reader->column_count + 1);
    for (; xml->depth >= depth && xml->token != XML_CUT_OFF; count++) {
        if (count == reader->column_count && SCAN(xml->next, "</row>") != NULL) {
            xml_leave(xml, strlen("</row>"));
            break;
        }
        struct column_habit *habit = &reader->habits[SMALLER(count, MAX_COLUMNS - 1)];
        struct cell *cell = &backlog->cells.items[backlog->cells.count];
        bool found = true;
        const char *after = read_usual_cell(backlog, habit, xml, cell);
        if (after != NULL) {
            xml->next = after;
        } else if (!read_any_cell(reader, depth, habit, &found, cell, err)) {
            return false;
        }
        if (!found) {
            break;
        }
        backlog->cells.count += count < reader->column_count;
    }
    return count == reader->column_count || xml->token == XML_CUT_OFF ||
           error_set(err, ERROR_INPUT,
                     "it has %zu cells where the schema has %zu columns, so the file is damaged; "
                     "export it again",
                     count, reader->column_count);
}

static bool take_next_row(struct xml_reader *xml)
{
    xml->next += *xml->next == '\n';
    const char *end = SCAN(xml->next, "<row>");
    if (end != NULL) {
        xml_enter(xml, strlen("row"), end);
    }
    return end != NULL;
}

bool row_reader_read(struct row_reader *reader, struct error *err)
{
    struct xml_reader *xml = reader->cells.xml;
    struct backlog *backlog = &reader->cells.backlog;
    do {
        uint64_t offset = xml_offset(xml);
        if (!read_cells(reader, err)) {
            return blame_row(err, rows_read(reader) + (int64_t)reader->waiting_count + 1, offset);
        }
        if (xml->token == XML_CUT_OFF) {
            return true;
        }
        reader->waiting_offsets[reader->waiting_count++] = offset;
        if ((reader->waiting_count == MOST_WAITING_ROWS ||
             backlog->frames.count > MOST_WAITING_FRAMES) &&
            !row_reader_flush(reader, err)) {
            return false;
        }
    } while (take_next_row(xml));
    return true;
}
