#include "base/memory.h"
#include "base/utf8.h"
#include "codec/stream.h"

enum { INPUT_SIZE = 64 * 1024 };

struct utf16_stream {
    struct stream stream;
    bool big_endian;
    uint32_t high_surrogate; // Waits for its other half, or is 0.
    struct buffer input;
    struct buffer output;
    size_t delivered;
};

static void convert_unit(struct utf16_stream *self, uint32_t unit)
{
    uint32_t high = self->high_surrogate;
    self->high_surrogate = 0;
    if (high != 0 && (unit & 0xFC00) == 0xDC00) {
        utf8_append(&self->output, 0x10000 + ((high & 0x3FF) << 10 | (unit & 0x3FF)));
        return;
    }
    if (high != 0) {
        utf8_append(&self->output, UTF8_REPLACEMENT);
    }
    if ((unit & 0xFC00) == 0xD800) {
        self->high_surrogate = unit;
    } else {
        utf8_append(&self->output, unit);
    }
}

static bool read_converted(struct stream *stream, char *bytes, size_t capacity, size_t *got,
                           struct error *err)
{
    struct utf16_stream *self = (struct utf16_stream *)stream;
    if (self->delivered == self->output.length) {
        self->delivered = self->output.length = self->input.length = 0;
        if (!stream_fill(stream->inner, &self->input, INPUT_SIZE, err)) {
            return false;
        }
        const unsigned char *in = (const unsigned char *)self->input.chars;
        for (size_t i = 0; i + 1 < self->input.length; i += 2) {
            convert_unit(self, (uint32_t)in[i + !self->big_endian] << 8 | in[i + self->big_endian]);
        }
        bool is_last_block = self->input.length < INPUT_SIZE;
        if (is_last_block && (self->input.length % 2 != 0 || self->high_surrogate != 0)) {
            stream->cut_off = true;
        }
    }
    *got = SMALLER(capacity, self->output.length - self->delivered);
    if (*got > 0) {
        memcpy(bytes, self->output.chars + self->delivered, *got);
        self->delivered += *got;
    }
    return true;
}

static void release(struct stream *stream)
{
    struct utf16_stream *self = (struct utf16_stream *)stream;
    buffer_deinit(&self->input);
    buffer_deinit(&self->output);
}

struct stream *stream_create_utf16(struct stream *inner, bool big_endian)
{
    struct utf16_stream *self = memory_allocate(1, sizeof *self);
    self->stream = (struct stream){.read = read_converted, .release = release, .inner = inner};
    self->big_endian = big_endian;
    return &self->stream;
}
