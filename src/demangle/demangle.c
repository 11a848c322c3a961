#include "demangle/demangle.h"

#include "base/utf8.h"
#include "demangle/cpp.h"
#include "demangle/rust_legacy.h"
#include "demangle/rust_v0.h"
#include "demangle/scanner.h"
#include "demangle/swift.h"

/// Appends what a compiler or linker put after a name, such as ".cold.1" or "@plt".
static bool append_suffix(struct str suffix, struct buffer *out)
{
    if (suffix.length == 0) {
        return true;
    }
    bool is_version = suffix.chars[0] == '@';
    buffer_append_text(out, is_version ? "" : " (");
    buffer_append(out, suffix);
    buffer_append_text(out, is_version ? "" : ")");
    return suffix.length > 1 && char_is_among(suffix.chars[0], ".$@");
}

/// In a Rust name, ".llvm.123" is one more hash.
static bool append_rust_suffix(struct str suffix, struct buffer *out)
{
    if (str_take_prefix(&suffix, ".llvm.")) {
        struct scanner in = {suffix};
        scanner_take_while(&in, "0123456789ABCDEF");
        suffix = scanner_rest(&in);
    }
    return append_suffix(suffix, out);
}

/// A C++ name can hold an Objective-C method, whose brackets hold a space.
static bool is_one_word(struct str name)
{
    bool in_method = false;
    for (size_t i = 0; i < name.length; i++) {
        unsigned char byte = (unsigned char)name.chars[i];
        in_method = byte == '[' || (in_method && byte != ']');
        if (byte < ' ' || (byte == ' ' && !in_method) || byte == 0x7F) {
            return false;
        }
    }
    return true;
}

static bool demangle_itanium(struct str rest, struct buffer *out)
{
    struct str path = rest;
    if (str_take_prefix(&path, "N") && rust_legacy_demangle(&path, out)) {
        return append_rust_suffix(path, out);
    }
    return cpp_demangle(&rest, out) && append_suffix(rest, out);
}

static bool demangle_any(struct str name, struct buffer *out)
{
    // Mach-O puts one more underscore before every name, and a block has two of its own.
    size_t underscores = 0;
    while (underscores < SMALLER(name.length, 4) && name.chars[underscores] == '_') {
        underscores++;
    }
    struct str rest = str_skip(name, underscores);
    bool fits = name.length <= DEMANGLE_LONGEST_NAME;
    if (underscores > 0 && str_take_prefix(&rest, "Z")) {
        return fits && is_one_word(rest) && demangle_itanium(rest, out);
    }
    if ((underscores == 1 || underscores == 2) && str_take_prefix(&rest, "R")) {
        return fits && is_one_word(rest) && rust_v0_demangle(&rest, out) &&
               append_rust_suffix(rest, out);
    }
    if (underscores <= 1 && (str_take_prefix(&rest, "$s") || str_take_prefix(&rest, "$S"))) {
        return fits && is_one_word(rest) && swift_demangle_simplified(rest, out);
    }
    return rust_legacy_clean(name, out);
}

bool demangle(struct str name, struct buffer *out)
{
    size_t start = out->length;
    if (demangle_any(name, out)) {
        // A length in a name can cut a character in two.
        struct str readable = str_skip(buffer_str(out), start);
        if (readable.length > 0 && readable.length <= DEMANGLE_LONGEST_OUTPUT &&
            (utf8_is_valid(readable) || !utf8_is_valid(name))) {
            return true;
        }
    }
    out->length = start;
    return false;
}
