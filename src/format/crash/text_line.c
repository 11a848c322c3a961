#include "format/crash/text_line.h"

#include "base/number.h"

#define INLINED_MARK " [inlined]"

struct str text_take_line(struct str *text)
{
    size_t length = 0;
    while (length < text->length && text->chars[length] != '\n' && text->chars[length] != '\r') {
        length++;
    }
    struct str line = str_head(*text, length);
    *text = str_skip(*text, length + (str_starts_with(str_skip(*text, length), "\r\n") ? 2 : 1));
    while (line.length > 0 && char_is_space(line.chars[line.length - 1])) {
        line.length--;
    }
    return line;
}

static struct str between(const char *start, const char *end)
{
    return (struct str){start, (size_t)(end - start)};
}

static const char *end_of(struct str text)
{
    return text.chars + text.length;
}

static bool parse_address(struct str word, uint64_t *address)
{
    return str_starts_with(word, "0x") && number_parse_hex(word, address);
}

/// The number after the last " + ", or UINT64_MAX.
static uint64_t offset_in(struct str symbol)
{
    size_t plus = str_find_last(symbol, STR(" + "));
    struct str rest = str_skip(symbol, plus == STR_NOT_FOUND ? symbol.length : plus + 3);
    uint64_t offset = 0;
    return number_parse(str_take_word(&rest), &offset) ? offset : UINT64_MAX;
}

/// True for text that ends as "main.c:12" does. Apple writes ":-1" where it has no line.
static bool ends_with_source_line(struct str text)
{
    size_t colon = str_find_last(text, STR(":"));
    uint64_t number = 0;
    return colon != STR_NOT_FOUND && number_parse_decimal(str_skip(text, colon + 1), &number);
}

/// A frame without a name shows "0xBASE + 12", "App + 12", "???" or nothing.
static bool is_name(struct str symbol, struct str image)
{
    struct str name = str_trim(str_head(symbol, str_find_last(symbol, STR(" + "))));
    uint64_t base = 0;
    return name.length > 0 && !str_is(name, "???") && !str_is(name, "<redacted>") &&
           !parse_address(name, &base) && !str_equal(name, image);
}

static bool parse_crash(struct str line, struct frame_line *out)
{
    struct str rest = line;
    uint64_t number = 0;
    if (!number_parse_decimal(str_take_word(&rest), &number)) {
        return false;
    }
    // The image's name may hold spaces, so the address is found by its form.
    struct str word = str_take_word(&rest);
    const char *name = word.chars;
    do {
        word = str_take_word(&rest);
    } while (word.length > 0 && !parse_address(word, &out->frame.address));
    if (word.length == 0) {
        return false;
    }
    out->style = STYLE_CRASH;
    out->is_first = number == 0;
    out->image = str_trim(between(name, word.chars));
    out->symbol = between(end_of(word), end_of(line));
    struct str symbol = str_trim(out->symbol);
    out->is_inlined = str_take_suffix(&symbol, INLINED_MARK);
    out->frame.has_line =
        out->is_inlined || (str_take_suffix(&symbol, ")") && ends_with_source_line(symbol));
    out->frame.has_name = out->frame.has_line || is_name(symbol, out->image);
    out->frame.offset = offset_in(symbol);
    return true;
}

static bool parse_list(struct str line, struct frame_line *out)
{
    struct str rest = out->symbol = str_trim(line);
    if (!str_take_prefix(&rest, "(") || !str_take_suffix(&rest, ")") || rest.length == 0) {
        return false;
    }
    for (struct str word = str_take_word(&rest); word.length > 0; word = str_take_word(&rest)) {
        if (!parse_address(word, &out->frame.address)) {
            return false;
        }
    }
    out->style = STYLE_LIST;
    return true;
}

/// Skips the tree's drawing and the count, and returns the rest.
static struct str skip_count(struct str text, struct frame_line *out)
{
    size_t start = 0;
    // A plus before a bracket starts the name of a class method.
    while (start < text.length && text.chars[start] != '\0' &&
           strchr(" \t+!:|*", text.chars[start]) != NULL &&
           !str_starts_with(str_skip(text, start), "+[")) {
        out->is_kernel |= text.chars[start++] == '*';
    }
    struct str rest = str_skip(text, start);
    uint64_t count = 0;
    if (!number_parse_decimal(str_take_word(&rest), &count)) {
        return str_trim(str_skip(text, start));
    }
    out->indent = start + 1;
    return str_trim(rest);
}

static void parse_sample(struct str text, size_t image_start, struct str after,
                         struct frame_line *out)
{
    struct str image = str_skip(text, image_start + strlen("  (in "));
    size_t base = str_find_last(image, STR(" load address "));
    out->frame.offset = offset_in(image);
    image =
        str_trim(str_head(image, base != STR_NOT_FOUND ? base : str_find_last(image, STR(" + "))));
    str_take_suffix(&image, ")");
    out->style = STYLE_SAMPLE;
    out->image = image;
    out->frame.has_name = !str_starts_with(text, "???");
    out->frame.has_line |= ends_with_source_line(str_take_word(&after));
}

/// The image is in the last pair of brackets, and its name may hold brackets of its own.
static void parse_spindump(struct str text, struct frame_line *out)
{
    size_t open = text.length;
    for (size_t depth = 0;
         open > 0 && (open == text.length ? str_ends_with(text, ")") : depth > 0);) {
        open--;
        depth += text.chars[open] == ')';
        depth -= text.chars[open] == '(';
    }
    if (open > 0 && open < text.length) {
        out->image = between(text.chars + open + 1, end_of(text) - 1);
        text = str_trim(str_head(text, open));
    }
    size_t in = str_find(out->image, STR(" in "));
    out->style = STYLE_SPINDUMP;
    out->frame.has_name = !str_is(text, "???");
    out->frame.has_line |= in != STR_NOT_FOUND && ends_with_source_line(str_head(out->image, in));
    out->frame.offset = offset_in(text);
}

static bool parse_tree_row(struct str line, struct frame_line *out)
{
    size_t open = str_find_last(line, STR(" [0x"));
    struct str after = str_skip(line, open == STR_NOT_FOUND ? line.length : open + 2);
    size_t close = str_find(after, STR("]"));
    struct str addresses = str_head(after, close);
    if (close == STR_NOT_FOUND ||
        !parse_address(str_take_until(&addresses, ','), &out->frame.address)) {
        return false;
    }
    // A row for several addresses has its name already, and no one line.
    out->frame.has_line = addresses.length > 0;
    out->tail = (struct str){after.chars + close + 1, 0};
    out->symbol = skip_count(str_head(line, open), out);
    size_t image_start = str_find_last(out->symbol, STR("  (in "));
    if (image_start != STR_NOT_FOUND) {
        parse_sample(out->symbol, image_start, str_skip(after, close + 1), out);
        return true;
    }
    parse_spindump(out->symbol, out);
    return out->indent > 0 && out->symbol.length > 0;
}

bool frame_line_parse(struct str line, struct frame_line *out)
{
    static bool (*const parsers[])(struct str, struct frame_line *) = {parse_tree_row, parse_crash,
                                                                       parse_list};
    for (size_t i = 0; i < COUNT_OF(parsers); i++) {
        *out = (struct frame_line){.line = line};
        if (parsers[i](line, out)) {
            return true;
        }
    }
    return false;
}

bool image_line_parse(struct str line, struct report_image *out)
{
    struct str first = str_take_word(&line);
    str_take_prefix(&first, "*");
    *out = (struct report_image){0};
    if (!parse_address(first, &out->load_address) || !str_is(str_take_word(&line), "-")) {
        return false;
    }
    struct str last = str_take_word(&line);
    if (str_is(last, "???")) {
        // spindump may not know the size. No image is this large.
        out->last_address = out->load_address + INT32_MAX;
    } else if (!parse_address(last, &out->last_address)) {
        return false;
    }
    struct str label = str_trim(str_take_until(&line, '<'));
    out->uuid = str_contains(line, ">") ? str_take_until(&line, '>') : STR("");
    out->path = str_contains(line, "/") ? str_trim(line) : STR("");
    str_take_prefix(&label, "+");
    out->name = out->path.length > 0 ? str_base_name(out->path) : str_take_word(&label);
    // Newer reports list a stand-in, from 0 to the last address, for frames that lie in no image.
    out->last_address = out->load_address == 0 ? 0 : out->last_address;
    return true;
}
