#include "codec/plist_cost.h"

#include "base/cursor.h"

enum { MAX_DEPTH = 32, NODE_BYTES = 192, TRAILER_BYTES = 32, COUNT_FOLLOWS = 15 };
enum { INTEGER = 1, DATA = 4, ASCII = 5, UTF16 = 6, ARRAY = 0xA, SET = 0xC, DICTIONARY = 0xD };
#define MAX_COST_BYTES (UINT64_C(1) << 30)

struct meter {
    struct cursor file;
    size_t offset_size;
    size_t reference_size;
    uint64_t object_count;
    uint64_t offset_table;
    uint64_t bytes_left;
    bool is_too_costly;
};

static bool charge(struct meter *meter, uint64_t bytes)
{
    meter->is_too_costly |= bytes > meter->bytes_left;
    meter->bytes_left -= SMALLER(bytes, meter->bytes_left);
    return !meter->is_too_costly;
}

static uint64_t read_count(struct cursor *in, uint8_t marker)
{
    if ((marker & 0xF) != COUNT_FOLLOWS) {
        return marker & 0xFU;
    }
    uint8_t integer = cursor_u8(in);
    uint64_t count = cursor_unsigned(in, (size_t)1 << (integer & 0xF));
    if (integer >> 4 != INTEGER || count > cursor_left(in)) {
        cursor_fail(in);
    }
    return in->failed ? 0 : count;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
static bool measure(struct meter *meter, uint64_t object, int depth)
{
    meter->is_too_costly |= depth > MAX_DEPTH;
    if (object >= meter->object_count || !charge(meter, NODE_BYTES)) {
        return false;
    }
    struct cursor in = meter->file;
    cursor_seek(&in, meter->offset_table + object * meter->offset_size);
    cursor_seek(&in, cursor_unsigned(&in, meter->offset_size));
    uint8_t marker = cursor_u8(&in);
    int kind = marker >> 4;
    if (kind == DATA || kind == ASCII || kind == UTF16) {
        uint64_t count = read_count(&in, marker);
        return !in.failed && charge(meter, kind == UTF16 ? 4 * count : count);
    }
    if (kind == ARRAY || kind == SET || kind == DICTIONARY) {
        uint64_t count = read_count(&in, marker) * (kind == DICTIONARY ? 2 : 1);
        for (uint64_t i = 0; i < count; i++) {
            uint64_t child = cursor_unsigned(&in, meter->reference_size);
            if (in.failed || !measure(meter, child, depth + 1)) {
                return false;
            }
        }
    }
    return !in.failed;
}

bool plist_cost_check(struct str bytes, struct error *err)
{
    struct meter meter = {.file = {bytes, .is_big_endian = true},
                          .bytes_left = SMALLER(MAX_COST_BYTES, 4 * NODE_BYTES * bytes.length)};
    struct cursor trailer = meter.file;
    cursor_seek(&trailer, bytes.length - TRAILER_BYTES);
    cursor_bytes(&trailer, 6);
    meter.offset_size = cursor_u8(&trailer);
    meter.reference_size = cursor_u8(&trailer);
    meter.object_count = cursor_u64(&trailer);
    uint64_t root = cursor_u64(&trailer);
    meter.offset_table = cursor_u64(&trailer);
    if (str_starts_with(bytes, "bplist00") && !trailer.failed && meter.offset_size > 0 &&
        meter.reference_size > 0 && meter.object_count < bytes.length &&
        meter.offset_table < bytes.length && measure(&meter, root, 0)) {
        return true;
    }
    return error_set(err, ERROR_INPUT,
                     meter.is_too_costly
                         ? "the property list nests or expands past the limit, so it is damaged"
                         : "the property list is cut off or damaged");
}
