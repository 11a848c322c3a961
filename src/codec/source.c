#include "codec/source.h"

#include "os/file.h"

enum { MAX_GZIP_LAYERS = 4 };

/// Reads the head, and puts it back in front of the stream less its first `skipped` bytes.
static bool peek(struct source *source, size_t skipped, struct error *err)
{
    CLEANUP(buffer_deinit) struct buffer head = {0};
    if (!stream_fill(source->stream, &head, SOURCE_HEAD_SIZE, err)) {
        return false;
    }
    struct str kept = str_skip(buffer_str(&head), skipped);
    source->head = (struct str){arena_copy(&source->arena, kept), kept.length};
    source->stream = stream_create_memory(source->head, source->stream);
    return true;
}

/// Without a byte order mark, UTF-16 shows as ASCII with a zero in every other byte.
static bool has_zeros_at(struct str head, size_t parity)
{
    enum { CHECKED = 16 };
    for (size_t i = 0; i < CHECKED; i++) {
        if (i >= head.length || (head.chars[i] == '\0') != (i % 2 == parity)) {
            return false;
        }
    }
    return true;
}

bool source_init_stream(struct source *source, const char *name, struct stream *stream,
                        struct error *err)
{
    *source = (struct source){.name = name, .stream = stream};
    bool ok = peek(source, 0, err);
    for (int i = 0; ok && i < MAX_GZIP_LAYERS && str_starts_with(source->head, "\x1F\x8B"); i++) {
        source->stream = stream_create_inflate(source->stream);
        ok = peek(source, 0, err);
    }
    bool big_endian = str_starts_with(source->head, "\xFE\xFF") || has_zeros_at(source->head, 0);
    if (ok && (big_endian || str_starts_with(source->head, "\xFF\xFE") ||
               has_zeros_at(source->head, 1))) {
        source->stream = stream_create_utf16(source->stream, big_endian);
        ok = peek(source, 0, err);
    }
    return ok && (!str_starts_with(source->head, "\xEF\xBB\xBF") || peek(source, 3, err));
}

bool source_init(struct source *source, const char *path, struct progress progress,
                 struct error *err)
{
    bool is_standard_input = strcmp(path, "-") == 0;
    enum file_kind kind = is_standard_input ? FILE_OTHER : file_kind_of(path);
    *source = (struct source){.name = is_standard_input ? "standard input" : path};
    struct stream *stream = kind == FILE_FOLDER ? stream_create_memory(STR(""), NULL)
                                                : stream_create_file(path, progress, err);
    if (stream == NULL || !source_init_stream(source, source->name, stream, err)) {
        return false;
    }
    bool is_as_it_lies = source->stream->inner == stream;
    source->path = kind != FILE_OTHER && is_as_it_lies ? path : NULL;
    source->is_folder = kind == FILE_FOLDER;
    return true;
}

void source_deinit(struct source *source)
{
    stream_destroy(source->stream);
    arena_deinit(&source->arena);
    *source = (struct source){0};
}
