#include "base/memory.h"
#include "base/utf8.h"
#include "codec/stream.h"

enum { CHUNK_SIZE = 16 * 1024 };

struct latin1_stream {
    struct stream stream;
    struct buffer decoded;
    size_t given;
};

static uint32_t character_of(unsigned char byte)
{
    // Windows-1252 puts printable characters where ISO-8859-1 has controls that no file means.
    static const uint16_t from_0x80[32] = {
        0x20AC, 0x81,   0x201A, 0x192,  0x201E, 0x2026, 0x2020, 0x2021, 0x2C6,  0x2030, 0x160,
        0x2039, 0x152,  0x8D,   0x17D,  0x8F,   0x90,   0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
        0x2013, 0x2014, 0x2DC,  0x2122, 0x161,  0x203A, 0x153,  0x9D,   0x17E,  0x178};
    return byte >= 0x80 && byte < 0xA0 ? from_0x80[byte - 0x80] : byte;
}

static bool read_latin1(struct stream *stream, char *bytes, size_t capacity, size_t *got,
                        struct error *err)
{
    struct latin1_stream *self = (struct latin1_stream *)stream;
    if (self->given == self->decoded.length) {
        char chunk[CHUNK_SIZE];
        if (!stream->inner->read(stream->inner, chunk, sizeof chunk, got, err)) {
            return false;
        }
        self->given = self->decoded.length = 0;
        for (size_t i = 0; i < *got; i++) {
            utf8_append(&self->decoded, character_of((unsigned char)chunk[i]));
        }
    }
    struct str part = str_head(str_skip(buffer_str(&self->decoded), self->given), capacity);
    memcpy(bytes, part.chars, part.length);
    self->given += part.length;
    *got = part.length;
    return true;
}

static void release_latin1(struct stream *stream)
{
    buffer_deinit(&((struct latin1_stream *)stream)->decoded);
}

struct stream *stream_create_latin1(struct stream *inner)
{
    struct latin1_stream *self = memory_allocate(1, sizeof *self);
    self->stream = (struct stream){.read = read_latin1, .release = release_latin1, .inner = inner};
    return &self->stream;
}
