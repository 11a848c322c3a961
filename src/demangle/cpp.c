// __cxa_demangle has no limit on its output, and each back-reference in a name can double that.
// So a name with many is tried in stages: the later references are blanked out, and more are let
// in only as far as the size of the last answer leaves room for them.
#include "demangle/cpp.h"

#include "base/memory.h"
#include "demangle/scanner.h"

// The system's demangler may recurse once for each byte.
enum { LONGEST_NAME = 4096 };
// The most that one stage is expected to print.
enum { ROOM = 4 * 1024 * 1024 };

// NOLINTNEXTLINE(readability-identifier-naming): the Itanium C++ ABI chose the name
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

static bool call_system(struct buffer *name, struct buffer *out)
{
    int status = 0;
    CLEANUP(memory_release) char *text = __cxa_demangle(buffer_text(name), NULL, NULL, &status);
    if (text == NULL || strlen(text) > DEMANGLE_LONGEST_OUTPUT) {
        return false;
    }
    buffer_append_text(out, text);
    return true;
}

/// The length of the substitution (S_, S1A_) or template parameter (T_, T0_) that starts `text`.
static size_t reference_length(struct str text)
{
    if (text.length == 0 || (text.chars[0] != 'S' && text.chars[0] != 'T')) {
        return 0;
    }
    size_t end = 1;
    while (end < text.length && (char_is_digit(text.chars[end]) ||
                                 (text.chars[0] == 'S' && char_is_upper(text.chars[end])))) {
        end++;
    }
    // No name has room for substitution A00, so "aSEOS_" is an operator and more.
    bool is_possible = end <= 3 || char_is_digit(text.chars[1]);
    return is_possible && end < text.length && text.chars[end] == '_' ? end + 1 : 0;
}

/// False where two small letters are no operator, as after the "sp" of "spirit" or "namespace".
static bool may_be_expression(struct str text)
{
    static const char operators[] =
        "aa ad an at aw az cc cl cm co cp cv da dc de di dl dn ds dt dv dx eo eq fl fp fr ge gs gt "
        "il ix le li ls lt mc mi ml mm na ne ng nt nw nx on oo or pl pm pp ps pt qu rc rm rq rs "
        "sc so sp sr ss st sy sz te ti tl tr tw";
    return text.length < 2 || !char_is_lower(text.chars[0]) || !char_is_lower(text.chars[1]) ||
           str_find(str_from(operators), str_head(text, 2)) != STR_NOT_FOUND;
}

/// What a name holds that bears on its growth. Whatever looks like it counts, even in an
/// identifier.
struct survey {
    size_t references;
    bool has_packs; // They print what they hold any number of times.
    /// The first pack, local name or inherited constructor. Each may hold what it does not print.
    size_t first_unpredictable;
};

static struct survey survey_name(struct str name)
{
    struct survey survey = {.first_unpredictable = name.length};
    for (size_t i = 0; i + 1 < name.length; i++) {
        char first = name.chars[i];
        char second = name.chars[i + 1];
        bool is_pack = (first == 'D' && second == 'p') || (first == 's' && second == 'P') ||
                       (first == 's' && second == 'p' && may_be_expression(str_skip(name, i + 2)));
        if (is_pack || first == 'Z' || (first == 'C' && second == 'I')) {
            survey.has_packs |= is_pack;
            survey.first_unpredictable = SMALLER(survey.first_unpredictable, i);
        }
        survey.references += reference_length(str_skip(name, i)) > 0;
    }
    return survey;
}

/// Where the next stage ends: before the first reference past `start` that could take an answer
/// of `size` bytes beyond ROOM.
static size_t end_of_stage(struct str name, size_t start, size_t size, size_t first_unpredictable)
{
    bool is_first = true;
    for (size_t i = start; i < name.length; i++) {
        if (reference_length(str_skip(name, i)) > 0) {
            if (!is_first && (i >= first_unpredictable || size > ROOM / 2)) {
                return i;
            }
            size *= 2;
            is_first = false;
        }
    }
    return name.length;
}

/// The length of the token that starts `text`, as far as it matters for telling references and
/// the lengths of identifiers from other letters and numbers.
static size_t token_length(struct str text, bool *in_literal)
{
    struct scanner in = {text};
    char first = scanner_peek(&in);
    if (char_is_digit(first)) {
        uint32_t length = scanner_decimal(&in);
        struct str after = scanner_rest(&in);
        // A literal's value ends with "E", and an identifier that starts with "E" is a word.
        bool is_value =
            *in_literal && str_starts_with(after, "E") &&
            !(after.length > 2 && char_is_lower(after.chars[1]) && char_is_lower(after.chars[2]));
        *in_literal &= !is_value;
        return in.failed || is_value || length > after.length ? in.offset : in.offset + length;
    }
    scanner_next(&in);
    char second = scanner_peek(&in);
    *in_literal |= first == 'L' && !char_is_lower(second) && second != '_';
    if ((first == 'C' || first == 'D') && char_is_digit(second)) {
        return 2;
    }
    if ((first == 'L' && char_is_lower(second)) || (first == 'D' && second == 'v') ||
        (first == 'T' && char_is_among(second, "hv")) || (first == 'U' && second == 't')) {
        scanner_next(&in);
        scanner_take_while(&in, "n0123456789");
        return in.offset;
    }
    scanner_take_while(&in, "0123456789");
    bool is_index = char_is_among(first, "AEp") && scanner_accept(&in, '_');
    return is_index ? in.offset : 1;
}

/// Copies `name`, with each reference from `start` on replaced by a short name. If a reference is
/// mistaken for part of an identifier, it loses its underscore, and the copy is refused.
static void blank_references(struct str name, size_t start, struct buffer *out)
{
    bool in_literal = false;
    for (size_t i = 0; i < name.length;) {
        struct str rest = str_skip(name, i);
        size_t length = reference_length(rest);
        struct str before = str_head(name, i);
        if (length == 0) {
            length = token_length(rest, &in_literal);
            buffer_append(out, str_head(rest, length));
            char *copy = out->chars + out->length - length;
            for (size_t k = 0; char_is_digit(rest.chars[0]) && k < length; k++) {
                if (copy[k] == '_' && i + k > start) {
                    copy[k] = 'x';
                }
            }
        } else if (i < start || str_ends_with(before, "sZ")) {
            buffer_append(out, str_head(rest, length));
        } else {
            buffer_append_text(out,
                               rest.chars[0] == 'S' || str_ends_with(before, "sr") ? "Sa" : "1x");
        }
        i += length;
    }
}

static bool demangle_in_stages(struct str name, struct buffer *out)
{
    CLEANUP(buffer_deinit) struct buffer stage = {0};
    CLEANUP(buffer_deinit) struct buffer last_answer = {0};
    size_t start = out->length;
    // Without references, a byte stands for a few, as "i" does for "int, ".
    size_t size = name.length * 4;
    unsigned unseen = 0;
    struct survey survey = survey_name(name);
    bool is_harmless =
        !survey.has_packs && survey.references < 32 && size <= (size_t)ROOM >> survey.references;
    for (size_t end = 0; size <= ROOM;) {
        end = is_harmless ? name.length : end_of_stage(name, end, size, survey.first_unpredictable);
        stage.length = 0;
        buffer_append_text(&stage, "_Z");
        if (end == name.length) {
            buffer_append(&stage, name);
            return call_system(&stage, out);
        }
        blank_references(name, end, &stage);
        if (!call_system(&stage, out)) {
            return false;
        }
        // A reference that changed nothing may have doubled a part that is not printed yet.
        struct str answer = str_skip(buffer_str(out), start);
        unseen += str_equal(answer, buffer_str(&last_answer));
        size = answer.length << unseen;
        last_answer.length = 0;
        buffer_append(&last_answer, answer);
        out->length = start;
    }
    return false;
}

/// Removes "_block_invoke", "_block_invoke2" or "_block_invoke_2".
static bool take_block_suffix(struct str *name)
{
    struct str rest = *name;
    while (rest.length > 0 && char_is_digit(rest.chars[rest.length - 1])) {
        rest.length--;
    }
    if (!str_take_suffix(&rest, "_block_invoke") && !str_take_suffix(&rest, "_block_invoke_")) {
        return false;
    }
    *name = rest;
    return true;
}

bool cpp_demangle(struct str *name, struct buffer *out)
{
    // The two systems print a suffix differently, and neither reads every kind.
    size_t length = 0;
    while (length < name->length && name->chars[length] != '.' && name->chars[length] != '@') {
        length++;
    }
    struct str mangled = str_head(*name, length);
    *name = str_skip(*name, length);
    if (length > LONGEST_NAME) {
        return false;
    }
    size_t start = out->length;
    struct str function = mangled;
    if (take_block_suffix(&function)) {
        buffer_append_text(out, "invocation function for block in ");
        if (demangle_in_stages(function, out)) {
            return true;
        }
        out->length = start;
    }
    return demangle_in_stages(mangled, out);
}
