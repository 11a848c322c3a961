// A pull tokenizer for XML that streams through a small window.
//
// It checks that tags nest and match. It is laxer than the standard where real exports are: any
// name is allowed, and text outside the root element (a tool's log lines) is passed over. Entity
// declarations are refused, so a document never expands.
#pragma once

#include "codec/stream.h"

enum {
    XML_MAX_DEPTH = 256,
    XML_MAX_ATTRIBUTES = 64,
    XML_MAX_TOKEN_BYTES = 16 * 1024 * 1024,
    XML_PADDING = 64, // Zeros after the window's end, so that scanners may read ahead.
};

enum xml_token {
    XML_START,   // `name`, `is_empty` and the attributes are set. No XML_END follows <empty/>.
    XML_END,     // `name` is set.
    XML_TEXT,    // `text` is set and decoded. One run of text can come as several tokens.
    XML_DONE,    // The input ended outside any element.
    XML_CUT_OFF, // The input ended inside an element.
};

struct xml_attribute {
    struct str name;
    struct str value; // As written, until xml_value has been called.
    bool decoded;
};

struct xml_open_name {
    char head[32];
    size_t length;
};

/// The token's strings point into the window, and last until the next token is read.
struct xml_reader {
    const char *next;
    const char *end;
    size_t depth; // Open elements.

    enum xml_token token;
    struct str name;
    struct str text;
    bool is_empty;
    size_t attribute_count;
    struct xml_attribute attributes[XML_MAX_ATTRIBUTES];

    const char *const *root_names;
    struct stream *stream;
    struct buffer window;
    uint64_t window_offset;
    size_t read_size; // Tests lower it, to end the window inside every token.
    bool stream_ended;
    struct xml_open_name open[XML_MAX_DEPTH];
};

/// `root_names` ends with NULL. Outside the root, a tag of another name is taken for log text.
/// With NULL for `root_names`, any name starts a root. The reader borrows both arguments.
void xml_init(struct xml_reader *xml, struct stream *stream, const char *const *root_names);
void xml_deinit(struct xml_reader *xml);

MUST_USE bool xml_next(struct xml_reader *xml, struct error *err);
/// Moves to the next element inside the one at `depth`. Sets `*found` to false at its end.
MUST_USE bool xml_next_child(struct xml_reader *xml, size_t depth, bool *found, struct error *err);
/// Reads past the end of the element that has just started. Stops early at XML_CUT_OFF.
MUST_USE bool xml_skip_element(struct xml_reader *xml, struct error *err);
/// Replaces `out` with the text inside the element that has just started, and reads past its end.
MUST_USE bool xml_read_text(struct xml_reader *xml, struct buffer *out, struct error *err);

/// The attribute's value with entities and line ends decoded.
struct str xml_value(struct xml_attribute *attribute);
/// The decoded value of an attribute of the current start tag, or an empty string.
struct str xml_find(struct xml_reader *xml, const char *name);

/// Finds the name of the first element in `head`, or gives an empty string.
struct str xml_first_element(struct str head);
/// True if `head` declares ISO-8859-1 or Windows-1252 as its encoding.
bool xml_declares_latin1(struct str head);

/// How many bytes of input lie before the next token.
static inline uint64_t xml_offset(const struct xml_reader *xml)
{
    return xml->window_offset + (uint64_t)(xml->next - xml->window.chars);
}

/// The depth at which xml_next_child finds the children of the element that has just started.
static inline size_t xml_inside(const struct xml_reader *xml)
{
    return xml->depth + xml->is_empty;
}

/// For a caller that has itself read a start tag, from `next` up to `end`: opens that element,
/// without attributes. It is not <empty/>, and `depth` is below the limit.
static inline void xml_enter(struct xml_reader *xml, size_t name_length, const char *end)
{
    xml->token = XML_START;
    xml->name = (struct str){xml->next + 1, name_length};
    xml->is_empty = false;
    xml->attribute_count = 0;
    memcpy(xml->open[xml->depth].head, xml->name.chars, sizeof xml->open->head);
    xml->open[xml->depth++].length = name_length;
    xml->next = end;
}

/// For a caller that has found the end tag of the innermost element at `next`: passes it.
static inline void xml_leave(struct xml_reader *xml, size_t tag_length)
{
    xml->token = XML_END;
    xml->name = (struct str){xml->next + strlen("</"), tag_length - strlen("</>")};
    xml->depth--;
    xml->next += tag_length;
}
