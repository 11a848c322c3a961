// Short cuts through the text that makes up most of an export. Each takes only the exact bytes
// that xctrace writes, and returns what follows them. For anything else it returns NULL, which
// leaves the input to the tokenizer; given NULL it returns NULL, so that scans can be chained.
// All may read into the padding after the tokenizer's window, whose zeros match nothing.
#pragma once

#include "base/str.h"

/// The first byte is the lowest: every system that tracegist runs on is little-endian.
static inline uint64_t scan_word(const char *at)
{
    uint64_t word = 0;
    memcpy(&word, at, sizeof word);
    return word;
}

static inline const char *scan_exactly(const char *at, struct str text)
{
    return at != NULL && memcmp(at, text.chars, text.length) == 0 ? at + text.length : NULL;
}

#define SCAN(at, literal) scan_exactly(at, STR(literal))

/// Sets the top bit of the first byte that is over 9, and perhaps of later ones.
static inline uint64_t scan_non_digits(uint64_t digits)
{
    return ((digits + 0x7676767676767676U) | digits) & 0x8080808080808080U;
}

/// The value of eight digits, one in each byte.
static inline uint64_t scan_digit_value(uint64_t digits)
{
    digits = (digits * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FFU;
    digits = (digits * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFFU;
    return digits * (UINT64_C(10000) << 32 | 1) >> 32;
}

/// Reads one to eight digits at once.
static inline const char *scan_digits(const char *at, uint64_t *value)
{
    if (at == NULL) {
        return NULL;
    }
    uint64_t digits = scan_word(at) ^ 0x3030303030303030U;
    uint64_t others = scan_non_digits(digits);
    unsigned count = others == 0 ? 8 : (unsigned)__builtin_ctzll(others) / 8;
    *value = scan_digit_value(digits << (64 - count * 8) % 64);
    return count == 0 ? NULL : at + count;
}

/// Reads one to sixteen digits.
static inline const char *scan_number(const char *at, uint64_t *value)
{
    static const uint32_t powers[] = {1,      10,      100,      1000,     10000,
                                      100000, 1000000, 10000000, 100000000};
    const char *middle = scan_digits(at, value);
    uint64_t low = 0;
    const char *end = scan_digits(middle, &low);
    if (end == NULL) {
        return middle;
    }
    *value = *value * powers[end - middle] + low;
    return end;
}

/// Reads one to sixteen hexadecimal digits in lower case.
static inline const char *scan_hex(const char *at, uint64_t *value)
{
    if (at == NULL) {
        return NULL;
    }
    size_t count = 0;
    uint64_t total = 0;
    for (; count < 16; count++) {
        // Digits and letters alternate at random, so no branch tells them apart.
        static const uint8_t plus_one[256] = {['0'] = 1, 2,  3,          4,  5,  6,  7,  8,
                                              9,         10, ['a'] = 11, 12, 13, 14, 15, 16};
        uint8_t digit = plus_one[(unsigned char)at[count]];
        if (digit == 0) {
            break;
        }
        total = total * 16 + digit - 1;
    }
    *value = total;
    return count == 0 ? NULL : at + count;
}

/// Reads `123"/>`, with up to seven digits.
static inline const char *scan_ref_end(const char *at, uint64_t *id)
{
    if (at == NULL) {
        return NULL;
    }
    // In a run of references, each waits for the length of the one before. So the length is found
    // in the fewest steps, by a bit that digits have and a quote lacks, and is checked afterwards.
    uint64_t word = scan_word(at);
    unsigned count = (unsigned)__builtin_ctzll((~word & 0x1010101010101010U) | 1ULL << 63) / 8;
    uint64_t digits = (word ^ 0x3030303030303030U) << (64 - count * 8) % 64;
    *id = scan_digit_value(digits);
    return scan_non_digits(digits) == 0 &&
                   (scan_word(at + count) & 0xFFFFFF) == ('"' | '/' << 8 | '>' << 16)
               ? at + count + 3
               : NULL;
}

/// Reads the rest of an attribute's value, as it is written, and the closing quote.
static inline const char *scan_value(const char *at, const char *end, struct str *value)
{
    const char *quote = at == NULL ? NULL : memchr(at, '"', (size_t)(end - at));
    if (quote == NULL) {
        return NULL;
    }
    *value = (struct str){at, (size_t)(quote - at)};
    return quote + 1;
}

enum { PATTERN_WORDS = 3 };

/// Text that is known only at run time, such as `<thread ref="`. A zeroed one matches nothing.
struct pattern {
    uint64_t words[PATTERN_WORDS];
    uint64_t masks[PATTERN_WORDS];
    size_t length;
};

static inline struct pattern pattern_around(struct str before, struct str name, struct str after)
{
    struct pattern pattern = {0};
    if (before.length + name.length + after.length <= sizeof pattern.words) {
        char *chars = (char *)pattern.words;
        memcpy(chars, before.chars, before.length);
        memcpy(chars + before.length, name.chars, name.length);
        memcpy(chars + before.length + name.length, after.chars, after.length);
        pattern.length = before.length + name.length + after.length;
        memset(pattern.masks, 0xFF, pattern.length);
    }
    return pattern;
}

static inline const char *scan_pattern(const char *at, const struct pattern *pattern)
{
    if (at == NULL || pattern->length == 0) {
        return NULL;
    }
    uint64_t differences = ((scan_word(at) & pattern->masks[0]) ^ pattern->words[0]) |
                           ((scan_word(at + 8) & pattern->masks[1]) ^ pattern->words[1]) |
                           ((scan_word(at + 16) & pattern->masks[2]) ^ pattern->words[2]);
    return differences == 0 ? at + pattern->length : NULL;
}
