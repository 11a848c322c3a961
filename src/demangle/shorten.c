#include "demangle/shorten.h"

#include "base/utf8.h"

enum { DEEPEST_KEPT = 3, SHORTEST_ELIDED = sizeof ELLIPSIS, CONTEXT_BYTES = 12 };

static bool follows_operator(struct str name, size_t at)
{
    struct str before = str_head(name, at);
    return str_ends_with(before, "operator") || str_ends_with(before, "operator<");
}

static bool opens(struct str name, size_t at)
{
    return (name.chars[at] == '<' || name.chars[at] == '(') && !follows_operator(name, at);
}

static bool closes(struct str name, size_t at)
{
    return name.chars[at] == ')' || (name.chars[at] == '>' && at > 0 && name.chars[at - 1] != '-');
}

/// Appends `name` less what lies deeper in brackets than `kept_depth`. A bracket that starts the
/// name, as in Rust's "<Type as Trait>::method", holds the type and does not count.
static void elide_brackets(struct str name, size_t kept_depth, struct buffer *out)
{
    size_t depth = 0;
    size_t inside = 0;
    size_t copied = 0;
    for (size_t i = 1; i < name.length; i++) {
        if (opens(name, i)) {
            inside = ++depth == kept_depth + 1 ? i + 1 : inside;
        } else if (depth > 0 && closes(name, i) && depth-- == kept_depth + 1 &&
                   i - inside >= SHORTEST_ELIDED) {
            buffer_append(out, str_skip(str_head(name, inside), copied));
            buffer_append_text(out, ELLIPSIS);
            copied = i;
        }
    }
    buffer_append(out, str_skip(name, copied));
}

/// The end of a name says more than its start, so it gets the larger part.
static void elide_middle(struct str name, size_t width, struct buffer *out)
{
    if (name.length <= width + SHORTEST_ELIDED) {
        buffer_append(out, name);
        return;
    }
    struct str head = str_head(name, utf8_floor(name, width * 2 / 5));
    struct str tail = str_skip(name, utf8_floor(name, name.length - (width - head.length)));
    str_take_suffix(&head, ELLIPSIS);
    str_take_prefix(&tail, ELLIPSIS);
    buffer_append(out, head);
    buffer_append_text(out, ELLIPSIS);
    buffer_append(out, tail);
}

void shorten(struct str name, size_t width, struct buffer *out)
{
    CLEANUP(buffer_deinit) struct buffer elided = {0};
    struct str shortest = name;
    for (size_t depth = DEEPEST_KEPT + 1; depth-- > 0 && shortest.length > width;) {
        elided.length = 0;
        elide_brackets(name, depth, &elided);
        shortest = buffer_str(&elided);
    }
    elide_middle(shortest, width, out);
}

void shorten_around(struct str name, size_t width, size_t kept, struct buffer *out)
{
    size_t start = utf8_floor(name, kept - SMALLER(kept, CONTEXT_BYTES));
    size_t end = utf8_floor(name, SMALLER(name.length, kept + CONTEXT_BYTES));
    struct str before = str_head(name, start);
    struct str after = str_skip(name, end);
    if (before.length > width / 2 + SHORTEST_ELIDED) {
        buffer_append(out, str_head(before, utf8_floor(before, width / 2)));
        buffer_append_text(out, ELLIPSIS);
    } else {
        buffer_append(out, before);
    }
    buffer_append(out, str_skip(str_head(name, end), start));
    if (after.length > width / 3 + SHORTEST_ELIDED) {
        buffer_append_text(out, ELLIPSIS);
        after = str_skip(after, utf8_floor(after, after.length - width / 3));
    }
    buffer_append(out, after);
}
