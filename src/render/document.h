// Every answer is a document. Reports fill it; writers turn it into text, Markdown or JSON.
// It copies no string: give it literals, the profile's strings, or those of document_printf.
#pragma once

#include "base/unit.h"
#include "base/warning.h"

enum value_kind {
    VALUE_NULL,
    VALUE_BOOL,
    VALUE_INTEGER,
    VALUE_UNSIGNED,
    VALUE_REAL,
    VALUE_TEXT,
    VALUE_LIST,
    VALUE_INTEGERS,
};

/// One figure or text, in two forms: raw for programs, and `shown` for people. Zeroed, it is null.
struct value {
    enum value_kind kind;
    const char *shown; // NULL or empty shows nothing.
    union {
        int64_t integer;
        double real;
        const char *text;
        struct text_list list;
        struct {
            const int64_t *items;
            size_t count;
        } integers;
    };
};

enum column_style {
    COLUMN_DATA,   // Only in JSON.
    COLUMN_NUMBER, // Aligned right.
    COLUMN_TEXT,
    COLUMN_CODE, // Text from a file: a code span in Markdown.
    COLUMN_TREE, // The same, indented by the row's depth.
};

struct table_column {
    const char *key; // In JSON. NULL leaves the column out there.
    const char *heading;
    enum column_style style;
    unsigned width; // The least, in text.
};

enum audience { FOR_ALL, FOR_PEOPLE, FOR_PROGRAMS };

struct row {
    enum audience audience;
    unsigned depth;
    struct value *values; // One for each column.
};

enum section_kind { SECTION_FACT, SECTION_LINE, SECTION_TABLE };

struct section {
    enum section_kind kind;
    const char *key;   // In JSON. NULL leaves a table out there.
    const char *title; // NULL leaves a table out of text and Markdown, as having no rows does.
    struct value value;
    bool is_header; // A line that comes before every table.
    bool is_grid;   // In text, it has headings and its columns line up. Else rows just flow.
    const struct table_column *columns;
    size_t column_count;
    ARRAY(struct row) rows;
    struct section *next;
};

/// A zeroed document is empty.
struct document {
    const char *command;
    struct section *first;
    struct section *last;
    struct warning_list warnings;
    ARRAY(struct text_list) next; // Commands to run next, each an argv.
    struct arena arena;
};

void document_deinit(struct document *document);
const char *document_printf(struct document *document, const char *format, ...) PRINTF_LIKE(2, 3);

/// A key of the JSON object. People do not see it: tell them in a line.
void document_fact(struct document *document, const char *key, struct value value);
/// A line for people. Those before the first table are the header.
void document_line(struct document *document, const char *format, ...) PRINTF_LIKE(2, 3);
/// `columns` is borrowed. The section lasts as long as the document.
struct section *document_table(struct document *document, const char *key, const char *title,
                               const struct table_column *columns, size_t column_count);
/// Adds a row of nulls at depth 0. The row moves when another is added; its values do not.
struct row *document_row(struct document *document, struct section *table, enum audience audience);
/// Copies the array, not the strings.
void document_next(struct document *document, struct text_list argv);

static inline struct value value_bool(bool truth)
{
    return (struct value){VALUE_BOOL, truth ? "yes" : "no", .integer = truth};
}

/// NULL and the empty string are null.
static inline struct value value_text(const char *text)
{
    return text == NULL || text[0] == '\0' ? (struct value){0}
                                           : (struct value){VALUE_TEXT, text, .text = text};
}

static inline struct value value_shown_as(struct value value, const char *shown)
{
    value.shown = shown;
    return value;
}

/// Copies the array, not the strings. It shows nothing unless told to.
struct value value_list(struct document *document, struct text_list list);
/// The same for numbers.
struct value value_integers(struct document *document, const int64_t *items, size_t count);
struct value value_integer(struct document *document, int64_t integer);
struct value value_unsigned(struct document *document, uint64_t integer);
/// What is not finite is null.
struct value value_real(struct document *document, double real, int decimals);
/// Here and in value_duration, a negative number stands for what was not measured, and is null.
struct value value_count(struct document *document, int64_t count);
struct value value_duration(struct document *document, int64_t ns);
/// A time in a run, shown so that --start and --end read it back exactly.
struct value value_time(struct document *document, int64_t ns);
struct value value_weight(struct document *document, int64_t weight, enum unit unit);
/// A ratio, shown as "29.2%".
struct value value_share(struct document *document, int64_t part, int64_t whole);
