#include "export/page/data.h"

#include <inttypes.h>

#include "render/writers.h"

static struct buffer *start_value(struct page_data *data)
{
    struct buffer *json = &data->json;
    if (json->length > 0 && strchr("[{:", json->chars[json->length - 1]) == NULL) {
        buffer_append_char(json, ',');
    }
    return json;
}

void data_key(struct page_data *data, const char *key)
{
    buffer_printf(start_value(data), "\"%s\":", key);
}

void data_open(struct page_data *data, char bracket)
{
    buffer_append_char(start_value(data), bracket);
}

void data_close(struct page_data *data, char bracket)
{
    buffer_append_char(&data->json, bracket);
}

void data_text(struct page_data *data, struct str text)
{
    json_append_string(start_value(data), text);
}

void data_string(struct page_data *data, string_id id)
{
    data_text(data, profile_str(data->profile, id));
}

void data_number(struct page_data *data, int64_t number)
{
    buffer_printf(start_value(data), "%" PRId64, number);
}

void data_flag(struct page_data *data, bool flag)
{
    buffer_append_text(start_value(data), flag ? "true" : "false");
}

void data_cell(struct page_data *data, uint64_t number)
{
    for (; number >= 0x80; number >>= 7) {
        buffer_append_char(&data->columns, (char)(number | 0x80));
    }
    buffer_append_char(&data->columns, (char)number);
}
