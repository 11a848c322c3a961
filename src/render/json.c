// Documents as one JSON object, with a row on each line.
#include <inttypes.h>

#include "base/utf8.h"
#include "render/writers.h"

enum { JSON_SCHEMA = 1 };

void json_append_string(struct buffer *out, struct str text)
{
    buffer_append_char(out, '"');
    while (text.length > 0) {
        size_t plain = 0;
        while (plain < text.length && text.chars[plain] >= ' ' && text.chars[plain] <= '~' &&
               strchr("\"\\/!", text.chars[plain]) == NULL) {
            plain++;
        }
        buffer_append(out, str_head(text, plain));
        text = str_skip(text, plain);
        if (text.length == 0) {
            break;
        }
        uint32_t character = utf8_take(&text);
        bool opens_tag =
            (character == '/' || character == '!') && out->chars[out->length - 1] == '<';
        if (character == '"' || character == '\\' || character == '\n') {
            buffer_printf(out, "\\%c", character == '\n' ? 'n' : (char)character);
        } else if (utf8_is_control(character) || opens_tag) {
            buffer_printf(out, "\\u%04" PRIx32, character);
        } else {
            utf8_append(out, character);
        }
    }
    buffer_append_char(out, '"');
}

static void append_list(struct buffer *out, struct text_list list)
{
    buffer_append_char(out, '[');
    for (size_t i = 0; i < list.count; i++) {
        buffer_append_text(out, i > 0 ? ", " : "");
        json_append_string(out, str_from(list.items[i]));
    }
    buffer_append_char(out, ']');
}

static void append_value(struct buffer *out, struct value value)
{
    switch (value.kind) {
    case VALUE_NULL:
        buffer_append_text(out, "null");
        break;
    case VALUE_BOOL:
        buffer_append_text(out, value.integer != 0 ? "true" : "false");
        break;
    case VALUE_INTEGER:
        buffer_printf(out, "%" PRId64, value.integer);
        break;
    case VALUE_UNSIGNED:
        buffer_printf(out, "%" PRIu64, (uint64_t)value.integer);
        break;
    case VALUE_REAL:
        buffer_printf(out, "%.15g", value.real);
        break;
    case VALUE_TEXT:
        json_append_string(out, str_from(value.text));
        break;
    case VALUE_LIST:
        append_list(out, value.list);
        break;
    case VALUE_INTEGERS:
        buffer_append_char(out, '[');
        for (size_t i = 0; i < value.integers.count; i++) {
            buffer_printf(out, "%s%" PRId64, i > 0 ? ", " : "", value.integers.items[i]);
        }
        buffer_append_char(out, ']');
        break;
    }
}

static void start_item(struct buffer *out, size_t index)
{
    buffer_append_text(out, index > 0 ? ",\n    " : "\n    ");
}

static void end_items(struct buffer *out, size_t count)
{
    buffer_append_text(out, count > 0 ? "\n  ]" : "]");
}

static void append_rows(struct buffer *out, const struct section *table)
{
    size_t count = 0;
    buffer_append_char(out, '[');
    for (size_t r = 0; r < table->rows.count; r++) {
        const struct row *row = &table->rows.items[r];
        if (row->audience == FOR_PEOPLE) {
            continue;
        }
        start_item(out, count++);
        buffer_append_char(out, '{');
        for (size_t c = 0, written = 0; c < table->column_count; c++) {
            if (table->columns[c].key != NULL) {
                buffer_printf(out, "%s\"%s\": ", written++ > 0 ? ", " : "", table->columns[c].key);
                append_value(out, row->values[c]);
            }
        }
        buffer_append_char(out, '}');
    }
    end_items(out, count);
}

void write_json(const struct document *document, struct buffer *out)
{
    buffer_printf(out, "{\n  \"schema\": %d,\n  \"command\": \"%s\"", JSON_SCHEMA,
                  document->command);
    for (const struct section *section = document->first; section != NULL;
         section = section->next) {
        if (section->key == NULL) {
            continue;
        }
        buffer_printf(out, ",\n  \"%s\": ", section->key);
        if (section->kind == SECTION_TABLE) {
            append_rows(out, section);
        } else {
            append_value(out, section->value);
        }
    }
    buffer_append_text(out, ",\n  \"warnings\": [");
    for (size_t i = 0; i < document->warnings.all.count; i++) {
        const struct warning *warning = &document->warnings.all.items[i];
        start_item(out, i);
        buffer_printf(out, "{\"code\": \"%s\", \"message\": ", warning->code);
        json_append_string(out, str_from(warning->message));
        buffer_append_char(out, '}');
    }
    end_items(out, document->warnings.all.count);
    buffer_append_text(out, ",\n  \"next\": [");
    for (size_t i = 0; i < document->next.count; i++) {
        start_item(out, i);
        append_list(out, document->next.items[i]);
    }
    end_items(out, document->next.count);
    buffer_append_text(out, "\n}\n");
}
