#include "codec/text_file.h"

#include "base/utf8.h"
#include "codec/source.h"
#include "os/file.h"

static void append_with_line_feeds(struct buffer *out, struct str text)
{
    for (size_t at = 0; (at = str_find(text, STR("\r"))) != STR_NOT_FOUND;) {
        buffer_append(out, str_head(text, at));
        buffer_append_char(out, '\n');
        text = str_skip(text, at + 1);
        str_take_prefix(&text, "\n");
    }
    buffer_append(out, text);
}

bool text_file_decode(struct str bytes, size_t limit, struct buffer *out, struct error *err)
{
    CLEANUP(source_deinit) struct source source = {0};
    CLEANUP(buffer_deinit) struct buffer text = {0};
    if (!source_init_stream(&source, "text", stream_create_memory(bytes, NULL), err) ||
        !stream_read_all(source.stream, &text, limit, err)) {
        return false;
    }
    if (strlen(buffer_text(&text)) != text.length) {
        return error_set(err, ERROR_INPUT, "it is not text");
    }
    if (utf8_is_valid(buffer_str(&text))) {
        append_with_line_feeds(out, buffer_str(&text));
        return true;
    }
    CLEANUP(buffer_deinit) struct buffer recoded = {0};
    struct stream *latin1 = stream_create_latin1(stream_create_memory(buffer_str(&text), NULL));
    bool is_read = stream_read_all(latin1, &recoded, 3 * text.length, err);
    stream_destroy(latin1);
    append_with_line_feeds(out, buffer_str(&recoded));
    return is_read;
}

bool text_file_read(const char *path, size_t limit, struct buffer *out, struct error *err)
{
    CLEANUP(buffer_deinit) struct buffer bytes = {0};
    return file_read_all(strcmp(path, "-") == 0 ? "./-" : path, limit, &bytes, err) &&
           text_file_decode(buffer_str(&bytes), limit, out, err);
}
