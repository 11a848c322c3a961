#include "codec/xml_text.h"

#include "base/number.h"
#include "base/utf8.h"

enum { LONGEST_ENTITY = 16 };

/// The character that `name`, the text between "&" and ";", stands for; 0 if it is unknown.
static uint32_t entity_character(struct str name)
{
    static const struct {
        const char *name;
        char character;
    } named[] = {{"lt", '<'}, {"gt", '>'}, {"amp", '&'}, {"quot", '"'}, {"apos", '\''}};
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        if (str_is(name, named[i].name)) {
            return (uint32_t)named[i].character;
        }
    }
    uint64_t value = 0;
    bool is_number = str_take_prefix(&name, "#x")
                         ? number_parse_hex(name, &value)
                         : str_take_prefix(&name, "#") && number_parse_decimal(name, &value);
    if (!is_number) {
        return 0;
    }
    return value == 0 || value > UINT32_MAX ? UTF8_REPLACEMENT : (uint32_t)value;
}

/// Decodes the entity that starts `rest`, and returns how many bytes it took; 0 if it is none.
static size_t decode_entity(struct str rest, char **out)
{
    size_t length = 1;
    while (length < rest.length && length < LONGEST_ENTITY && rest.chars[length] != ';') {
        length++;
    }
    if (length == rest.length || rest.chars[length] != ';') {
        return 0;
    }
    uint32_t character = entity_character((struct str){rest.chars + 1, length - 1});
    if (character == 0) {
        return 0;
    }
    *out += utf8_encode(character, *out);
    return length + 1;
}

static bool needs_decoding(const char *chars, size_t length)
{
    bool found = false;
    for (size_t i = 0; i < length; i++) {
        found |= chars[i] == '&' || (unsigned char)chars[i] < ' ';
    }
    return found;
}

size_t xml_decode(char *chars, size_t length, bool is_attribute)
{
    if (!needs_decoding(chars, length)) {
        return length;
    }
    char *out = chars;
    for (size_t i = 0; i < length;) {
        char c = chars[i];
        size_t taken = c == '&' ? decode_entity((struct str){chars + i, length - i}, &out) : 0;
        if (taken > 0) {
            i += taken;
            continue;
        }
        i++;
        if (c == '\r') {
            i += i < length && chars[i] == '\n';
            c = '\n';
        }
        *out++ = (char)(is_attribute && (c == '\n' || c == '\t') ? ' ' : c);
    }
    return (size_t)(out - chars);
}
