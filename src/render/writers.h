// Documents as bytes. Whatever a string holds, it stays text in each of these forms.
#pragma once

#include "base/buffer.h"
#include "render/document.h"

void write_text(const struct document *document, bool colour, struct buffer *out);
void write_markdown(const struct document *document, struct buffer *out);
void write_json(const struct document *document, struct buffer *out);

/// Appends `text` as a JSON string, with what could drive a terminal or end a script escaped.
void json_append_string(struct buffer *out, struct str text);
/// Appends `text` as the content of an XML or HTML element, or of an attribute in double quotes.
void xml_append_escaped(struct buffer *out, struct str text);
/// Appends `argv` as a line that a POSIX shell splits into the same words.
void shell_append_command(struct buffer *out, struct text_list argv);
/// Appends "Warning: ..." or "Note: ...", as a sentence without a line end.
void warning_append_sentence(struct buffer *out, const struct warning *warning);

/// True if people see the section.
bool section_is_shown(const struct section *section);
/// True if people see something in this column of the table.
bool section_shows_column(const struct section *table, size_t column);
