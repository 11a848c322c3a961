#include "format/text/amount.h"

#include "base/number.h"
#include "profile/profile.h"

enum { MOST_DIGITS = 40 };

#define KIB INT64_C(1024)

// clang-format off
static const struct unit_spelling {
    const char *name;
    enum unit unit;
    int64_t scale;
} spellings[] = {
    {"ns", UNIT_NS, 1}, {"us", UNIT_NS, NS_PER_US}, {"\xC2\xB5s", UNIT_NS, NS_PER_US},
    {"\xCE\xBCs", UNIT_NS, NS_PER_US}, {"\xB5s", UNIT_NS, NS_PER_US}, {"ms", UNIT_NS, NS_PER_MS},
    {"s", UNIT_NS, NS_PER_S}, {"min", UNIT_NS, 60 * NS_PER_S}, {"h", UNIT_NS, 3600 * NS_PER_S},
    {"cycle", UNIT_CYCLES, 1}, {"cycles", UNIT_CYCLES, 1}, {"Kc", UNIT_CYCLES, 1000},
    {"Mc", UNIT_CYCLES, 1000000}, {"Gc", UNIT_CYCLES, 1000000000},
    {"Tc", UNIT_CYCLES, 1000000000000},
    // Instruments counts in powers of 1,024, whichever way it spells them.
    {"Byte", UNIT_BYTES, 1}, {"Bytes", UNIT_BYTES, 1}, {"bytes", UNIT_BYTES, 1},
    {"B", UNIT_BYTES, 1}, {"KB", UNIT_BYTES, KIB}, {"KiB", UNIT_BYTES, KIB},
    {"MB", UNIT_BYTES, KIB << 10}, {"MiB", UNIT_BYTES, KIB << 10}, {"GB", UNIT_BYTES, KIB << 20},
    {"GiB", UNIT_BYTES, KIB << 20}, {"TB", UNIT_BYTES, KIB << 30}, {"TiB", UNIT_BYTES, KIB << 30},
    {"", UNIT_COUNT, 1},
};
// clang-format on

/// Also the figure and narrow spaces that pad and group numbers, and Latin-1's no-break space.
static bool take_space(struct str *text)
{
    return str_take_prefix(text, " ") || str_take_prefix(text, "\xE2\x80\x87") ||
           str_take_prefix(text, "\xE2\x80\xAF") || str_take_prefix(text, "\xA0");
}

static struct str skip_spaces(struct str text)
{
    while (take_space(&text)) {
    }
    return text;
}

static size_t count_digits(struct str text)
{
    size_t count = 0;
    while (count < text.length && char_is_digit(text.chars[count])) {
        count++;
    }
    return count;
}

/// Copies the number at the start of `text` without its grouping. Of points and commas, the last
/// is the decimal mark, unless it repeats the one before it.
static struct str take_number(struct str *text, char *digits, size_t *decimals)
{
    size_t length = 0;
    char mark = '\0';
    for (size_t run = count_digits(*text); run > 0 && length + run < MOST_DIGITS;) {
        memcpy(digits + length, text->chars, run);
        length += run;
        struct str rest = *text = str_skip(*text, run);
        bool is_mark = str_take_prefix(&rest, ".") || str_take_prefix(&rest, ",");
        bool is_gap = !is_mark && *decimals == 0 &&
                      (take_space(&rest) || str_take_prefix(&rest, "'") ||
                       str_take_prefix(&rest, "\xE2\x80\x99"));
        run = count_digits(rest);
        if (is_mark && run > 0 && (*decimals == 0 || *decimals == 3)) {
            *decimals = text->chars[0] == mark ? 0 : run;
            mark = text->chars[0];
        } else if (!is_gap || run != 3 || str_contains(str_head(rest, sizeof "100.0"), "%")) {
            break;
        }
        *text = rest;
    }
    if (*decimals > length) {
        return STR("");
    }
    memmove(digits + length - *decimals + 1, digits + length - *decimals, *decimals);
    digits[length - *decimals] = '.';
    return (struct str){digits, length + 1};
}

bool amount_parse(struct str text, struct str implied_unit, struct amount *amount)
{
    text = skip_spaces(str_trim(text));
    *amount = (struct amount){.unit = UNIT_COUNT};
    if (str_is(text, "-")) {
        return true;
    }
    char digits[MOST_DIGITS + 1];
    size_t decimals = 0;
    struct str number = take_number(&text, digits, &decimals);
    struct str name = text = skip_spaces(text);
    for (name.length = 0; text.length > 0 && !take_space(&text); name.length++) {
        text = str_skip(text, 1);
    }
    name = name.length == 0 || str_ends_with(name, "%") ? implied_unit : name;
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (str_is(name, spellings[i].name)) {
            amount->unit = spellings[i].unit;
            bool ok = number_parse_scaled(number, spellings[i].scale, &amount->value);
            amount->slack = amount->value == 0 ? 0 : spellings[i].scale;
            for (size_t j = 0; j < decimals; j++) {
                amount->slack /= 10;
            }
            return ok && amount->value <= MAX_TIME_NS;
        }
    }
    return false;
}
