// Short cuts through the text that makes up most of an export. Each takes only the exact bytes
// that xctrace writes, and otherwise leaves the input to the tokenizer. All may read into the
// padding after the tokenizer's window, whose zeros match nothing.
#pragma once

#include "base/str.h"

/// The first byte is the lowest: every system that tracegist runs on is little-endian.
static inline uint64_t scan_word(const char *at)
{
    uint64_t word = 0;
    memcpy(&word, at, sizeof word);
    return word;
}

/// Reads up to eight digits at once, and returns how many there were.
static inline size_t scan_digits(const char *at, uint64_t *value)
{
    uint64_t digits = scan_word(at) ^ 0x3030303030303030U;
    // A byte over 9 has a high bit set, either now or after adding 6.
    uint64_t others = ((digits + 0x0606060606060606U) | digits) & 0xF0F0F0F0F0F0F0F0U;
    size_t count = others == 0 ? 8 : (size_t)__builtin_ctzll(others) / 8;
    digits <<= (64 - count * 8) % 64;
    digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FFU;
    digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFFU;
    *value = (digits * 10000 + (digits >> 32)) & 0xFFFFFFFFU;
    return count;
}

/// Reads `123"/>`, and returns what follows it, or NULL.
static inline const char *scan_ref_end(const char *at, uint64_t *id)
{
    size_t count = scan_digits(at, id);
    return count > 0 && (scan_word(at + count) & 0xFFFFFF) == ('"' | '/' << 8 | '>' << 16)
               ? at + count + 3
               : NULL;
}

/// Reads `<frame ref="123"/>`, and returns what follows it, or NULL.
static inline const char *scan_frame_ref(const char *at, uint64_t *id)
{
    static const char start[] = "<frame ref=\"";
    return memcmp(at, start, sizeof start - 1) == 0 ? scan_ref_end(at + sizeof start - 1, id)
                                                    : NULL;
}

/// The start of a reference to one kind of element, such as `<thread ref="`.
struct ref_start {
    char chars[32];
    size_t length; // 0 if there is none yet.
};

static inline void ref_start_set(struct ref_start *start, struct str tag)
{
    static const char tail[] = " ref=\"";
    if (1 + tag.length + sizeof tail <= sizeof start->chars) {
        start->chars[0] = '<';
        memcpy(start->chars + 1, tag.chars, tag.length);
        memcpy(start->chars + 1 + tag.length, tail, sizeof tail);
        start->length = tag.length + sizeof tail;
    }
}

/// Reads a whole reference that begins with `start`, and returns what follows it, or NULL.
static inline const char *scan_ref(const char *at, const struct ref_start *start, uint64_t *id)
{
    if (start->length == 0) {
        return NULL;
    }
    // The shortest start has eight bytes. The last word overlaps the one before it.
    size_t last = start->length - 8;
    uint64_t differences = scan_word(at + last) ^ scan_word(start->chars + last);
    for (size_t i = 0; i < last; i += 8) {
        differences |= scan_word(at + i) ^ scan_word(start->chars + i);
    }
    return differences == 0 ? scan_ref_end(at + start->length, id) : NULL;
}
