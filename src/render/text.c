// Documents for a terminal.
#include "base/memory.h"
#include "base/utf8.h"
#include "render/writers.h"

#define BOLD "\033[1m"
#define YELLOW "\033[33m"
#define PLAIN "\033[0m"

enum { GAP = 2, WIDEST_PADDED = 64, DEEPEST_INDENT = 40 };

static struct str shown(const struct row *row, size_t column)
{
    const char *text = row->values[column].shown;
    return text == NULL ? STR("") : str_from(text);
}

bool section_shows_column(const struct section *table, size_t column)
{
    for (size_t i = 0; i < table->rows.count && table->columns[column].style != COLUMN_DATA; i++) {
        const struct row *row = &table->rows.items[i];
        if (row->audience != FOR_PROGRAMS && shown(row, column).length > 0) {
            return true;
        }
    }
    return false;
}

bool section_is_shown(const struct section *section)
{
    bool has_rows = false;
    for (size_t i = 0; i < section->rows.count && !has_rows; i++) {
        has_rows = section->rows.items[i].audience != FOR_PROGRAMS;
    }
    return section->title != NULL && (section->kind == SECTION_LINE || has_rows);
}

/// Returns the width of each column, or SIZE_MAX for one that is not shown.
static size_t *measure_columns(const struct section *table)
{
    size_t *widths = memory_allocate(table->column_count, sizeof(size_t));
    for (size_t c = 0; c < table->column_count; c++) {
        const struct table_column *column = &table->columns[c];
        if (!section_shows_column(table, c)) {
            widths[c] = SIZE_MAX;
            continue;
        }
        widths[c] = LARGER(column->width, table->is_grid ? strlen(column->heading) : 0);
        for (size_t r = 0; r < table->rows.count; r++) {
            const struct row *row = &table->rows.items[r];
            size_t width = utf8_count(shown(row, c));
            if (row->audience != FOR_PROGRAMS && width <= WIDEST_PADDED &&
                (column->style == COLUMN_NUMBER || table->is_grid)) {
                widths[c] = LARGER(widths[c], width);
            }
        }
    }
    return widths;
}

/// Spaces are owed until text follows them, so that no line ends in any.
static void write_cell(struct buffer *out, struct str text, enum column_style style, size_t width,
                       size_t *owed)
{
    size_t length = utf8_count(text);
    size_t padding = width - SMALLER(width, length);
    if (length == 0) {
        *owed += width == 0 ? 0 : GAP + width;
        return;
    }
    buffer_append_repeated(out, ' ', *owed + GAP + (style == COLUMN_NUMBER ? padding : 0));
    utf8_append_printable(out, text);
    *owed = style == COLUMN_NUMBER ? 0 : padding;
}

/// `row` is NULL for the headings.
static void write_row(const struct section *table, const struct row *row, const size_t *widths,
                      struct buffer *out)
{
    size_t owed = 0;
    for (size_t c = 0; c < table->column_count; c++) {
        const struct table_column *column = &table->columns[c];
        if (widths[c] == SIZE_MAX) {
            continue;
        }
        if (column->style == COLUMN_TREE && row != NULL) {
            owed += (size_t)GAP * SMALLER(row->depth, DEEPEST_INDENT);
            if (row->depth > DEEPEST_INDENT) {
                buffer_append_repeated(out, ' ', owed + GAP);
                buffer_printf(out, "[%u]", row->depth);
                owed = 0;
            }
        }
        write_cell(out, row == NULL ? str_from(column->heading) : shown(row, c), column->style,
                   column->style == COLUMN_TREE ? 0 : widths[c], &owed);
    }
    buffer_append_char(out, '\n');
}

static void write_line(struct buffer *out, const char *text, const char *colour)
{
    buffer_append_text(out, colour == NULL ? "" : colour);
    utf8_append_printable(out, str_from(text));
    buffer_append_text(out, colour == NULL ? "\n" : PLAIN "\n");
}

static void write_table(const struct section *table, bool colour, struct buffer *out)
{
    CLEANUP(memory_release) size_t *widths = measure_columns(table);
    write_line(out, table->title, colour ? BOLD : NULL);
    if (table->is_grid) {
        write_row(table, NULL, widths, out);
    }
    for (size_t i = 0; i < table->rows.count; i++) {
        if (table->rows.items[i].audience != FOR_PROGRAMS) {
            write_row(table, &table->rows.items[i], widths, out);
        }
    }
}

void warning_append_sentence(struct buffer *out, const struct warning *warning)
{
    buffer_printf(out, "%s: %s", warning->severity == SEVERITY_WARNING ? "Warning" : "Note",
                  warning->message);
}

static void write_warnings(const struct document *document, enum severity severity,
                           const char *colour, struct buffer *out)
{
    CLEANUP(buffer_deinit) struct buffer sentence = {0};
    for (size_t i = 0; i < document->warnings.all.count; i++) {
        if (document->warnings.all.items[i].severity == severity) {
            sentence.length = 0;
            warning_append_sentence(&sentence, &document->warnings.all.items[i]);
            write_line(out, buffer_text(&sentence), colour);
        }
    }
}

static void write_footer(const struct document *document, struct buffer *out)
{
    write_warnings(document, SEVERITY_NOTE, NULL, out);
    for (size_t i = 0; i < document->next.count; i++) {
        buffer_append_text(out, "Next: ");
        shell_append_command(out, document->next.items[i]);
        buffer_append_char(out, '\n');
    }
}

void write_text(const struct document *document, bool colour, struct buffer *out)
{
    size_t start = out->length;
    const struct section *section = document->first;
    for (; section != NULL && section->is_header; section = section->next) {
        if (section_is_shown(section)) {
            write_line(out, section->title, NULL);
        }
    }
    write_warnings(document, SEVERITY_WARNING, colour ? YELLOW : NULL, out);
    for (bool after_line = false; section != NULL; section = section->next) {
        if (!section_is_shown(section)) {
            continue;
        }
        bool is_line = section->kind == SECTION_LINE;
        buffer_append_text(out, out->length == start || (is_line && after_line) ? "" : "\n");
        if (is_line) {
            write_line(out, section->title, NULL);
        } else {
            write_table(section, colour, out);
        }
        after_line = is_line;
    }
    CLEANUP(buffer_deinit) struct buffer footer = {0};
    write_footer(document, &footer);
    buffer_append_text(out, footer.length > 0 && out->length > start ? "\n" : "");
    buffer_append(out, buffer_str(&footer));
}
