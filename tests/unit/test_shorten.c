#include "support.h"

#include "base/utf8.h"
#include "demangle/shorten.h"

static void assert_shortened(const char *name, size_t width, const char *expected)
{
    CLEANUP(buffer_deinit) struct buffer out = {0};
    shorten(str_from(name), width, &out);
    ASSERT_TEXT(buffer_str(&out), expected);
}

/// Checks that `shown` is `name` with some parts replaced by an ellipsis.
static void assert_stands_for(struct str shown, struct str name)
{
    assert_true(utf8_is_valid(shown));
    size_t length = str_find(shown, STR(ELLIPSIS));
    ASSERT_STR(str_head(shown, length), str_head(name, length));
    while (length != STR_NOT_FOUND) {
        name = str_skip(name, length);
        shown = str_skip(shown, length + strlen(ELLIPSIS));
        length = str_find(shown, STR(ELLIPSIS));
        struct str part = str_head(shown, length);
        size_t start = length == STR_NOT_FOUND ? name.length - part.length : str_find(name, part);
        name = str_skip(name, start);
        ASSERT_STR(str_head(name, part.length), part);
    }
}

static void append_name(struct random *random, struct buffer *out)
{
    static const char *const parts[] = {"std", "::",       "vector",   "<",
                                        ">",   "(",        ")",        ", ",
                                        "->",  "operator", "\xC3\xA9", "\xF0\x9F\x98\x80"};
    for (size_t n = 1 + random_below(random, 80); n > 0; n--) {
        buffer_append_text(out, parts[random_below(random, COUNT_OF(parts))]);
    }
}

TEST(name_that_fits_is_kept)
{
    assert_shortened("", 10, "");
    assert_shortened("f<int>(char const*)", 19, "f<int>(char const*)");
}

TEST(deepest_brackets_go_first)
{
    const char *name = "sort<vector<basic_string<char_traits>>>(iterator)";
    assert_shortened(name, 45, "sort<vector<basic_string<" ELLIPSIS ">>>(iterator)");
    assert_shortened(name, 30, "sort<vector<" ELLIPSIS ">>(iterator)");
    assert_shortened(name, 20, "sort<" ELLIPSIS ">(" ELLIPSIS ")");
}

TEST(operators_arrows_and_a_leading_type_are_not_brackets)
{
    assert_shortened("log::operator<<(stream&, value const&)", 25, "log::operator<<(" ELLIPSIS ")");
    assert_shortened("map(_: (Element) -> Result) -> Array", 20, "map(" ELLIPSIS ") -> Array");
    assert_shortened("<Vec<Element, Allocator> as Drop>::drop", 30,
                     "<Vec<" ELLIPSIS "> as Drop>::drop");
}

TEST(name_without_brackets_loses_its_middle)
{
    assert_shortened("abcdefghijklmnopqrstuvwxyz", 10, "abcd" ELLIPSIS "uvwxyz");
}

TEST(any_name_fits_and_only_loses_text_to_an_ellipsis)
{
    struct random random = {1};
    for (int i = 0; i < 5000; i++) {
        CLEANUP(buffer_deinit) struct buffer name = {0};
        CLEANUP(buffer_deinit) struct buffer out = {0};
        append_name(&random, &name);
        size_t width = 8 + random_below(&random, 100);
        shorten(buffer_str(&name), width, &out);
        // An ellipsis, and the rest of a character that would be split.
        assert_in_range(out.length, 1, width + strlen(ELLIPSIS) + 3);
        assert_stands_for(buffer_str(&out), buffer_str(&name));
    }
}

TEST(text_around_a_difference_is_kept)
{
    struct random random = {2};
    for (int i = 0; i < 5000; i++) {
        CLEANUP(buffer_deinit) struct buffer name = {0};
        CLEANUP(buffer_deinit) struct buffer out = {0};
        append_name(&random, &name);
        size_t kept = name.length;
        buffer_append_text(&name, "HERE");
        append_name(&random, &name);
        shorten_around(buffer_str(&name), 60, kept, &out);
        ASSERT_CONTAINS(buffer_text(&out), "HERE");
        assert_in_range(out.length, 1, 90);
        assert_stands_for(buffer_str(&out), buffer_str(&name));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(name_that_fits_is_kept),
        cmocka_unit_test(deepest_brackets_go_first),
        cmocka_unit_test(operators_arrows_and_a_leading_type_are_not_brackets),
        cmocka_unit_test(name_without_brackets_loses_its_middle),
        cmocka_unit_test(any_name_fits_and_only_loses_text_to_an_ellipsis),
        cmocka_unit_test(text_around_a_difference_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
