// The source text in a page. Pages are passed on, so it is only that of the user's hot functions.
#include "export/page/data.h"

enum {
    HOT_ONE_IN = 200, // Of the running or of the waiting weight, with all that a function calls.
    CONTEXT_LINES = 2,
    LONGEST_GAP_LINES = 30, // Between two lines with samples.
    LONGEST_LINE_BYTES = 400,
    MOST_SOURCE_BYTES = 1000 * 1000
};

struct place {
    uint32_t function;
    uint32_t file;
    uint32_t line;
};

static void mark_hot(const struct page_data *data, const int64_t *weights, bool *is_hot)
{
    size_t count = data->functions.keys.count;
    CLEANUP(memory_release) int64_t *totals = memory_allocate(count, sizeof(int64_t));
    CLEANUP(memory_release) uint32_t *last_leaf = memory_allocate(count, sizeof(uint32_t));
    int64_t whole = weights[0];
    for (uint32_t leaf = 1; leaf < data->nodes.keys.count; leaf++) {
        whole += weights[leaf];
        for (uint32_t node = weights[leaf] > 0 ? leaf : 0; node != 0;
             node = key_high(&data->nodes, node)) {
            uint32_t function = data_function_of_frame(data, key_low(&data->nodes, node));
            totals[function] += last_leaf[function] == leaf ? 0 : weights[leaf];
            last_leaf[function] = leaf;
        }
    }
    for (size_t i = 0; i < count; i++) {
        is_hot[i] |= totals[i] > 0 && totals[i] >= whole / HOT_ONE_IN;
    }
}

static int compare_places(const void *left, const void *right)
{
    const struct place *a = left;
    const struct place *b = right;
    int order = COMPARE(a->function, b->function);
    order = order != 0 ? order : COMPARE(a->file, b->file);
    return order != 0 ? order : COMPARE(a->line, b->line);
}

static void write_line(struct page_data *data, uint32_t line, struct str text)
{
    CLEANUP(buffer_deinit) struct buffer shown = {0};
    size_t length = SMALLER(text.length, LONGEST_LINE_BYTES);
    while (length < text.length && length > 0 && (text.chars[length] & 0xC0) == 0x80) {
        length--;
    }
    buffer_append(&shown, str_head(text, length));
    buffer_append_text(&shown, length < text.length ? "\xE2\x80\xA6" : "");
    data_open(data, '[');
    data_number(data, line);
    data_text(data, buffer_str(&shown));
    data_close(data, ']');
}

/// `places` are those of one function in one file.
static void write_listing(struct page_data *data, const struct place *places, size_t count,
                          bool has_room)
{
    const struct function *function =
        &data->profile->functions.items[key_low(&data->functions, places->function)];
    struct page_source source = {.problem = "the page holds as much source as it may, 1 MB"};
    if (has_room) {
        source = data->page->find_source(data->page->context, (string_id){places->file},
                                         profile_text(data->profile, function->name));
    }
    if (source.problem == NULL && places[count - 1].line > source.line_count) {
        source.problem = "the file has changed: it is shorter than the profile says";
    }
    data_open(data, '{');
    data_key(data, "function");
    data_number(data, places->function);
    data_key(data, "file");
    data_number(data, places->file);
    data_key(data, "problem");
    data_text(data, str_from(source.problem == NULL ? "" : source.problem));
    data_key(data, "lines");
    data_open(data, '[');
    uint32_t line = 1;
    for (size_t i = 0; i < count && source.problem == NULL; i++) {
        if (i == 0 || places[i].line - places[i - 1].line > LONGEST_GAP_LINES) {
            line = LARGER(places[i].line, CONTEXT_LINES + 1) - CONTEXT_LINES;
        }
        for (; line <= SMALLER(places[i].line + CONTEXT_LINES, source.line_count); line++) {
            write_line(data, line, source.lines[line - 1]);
        }
    }
    data_close(data, ']');
    data_close(data, '}');
}

static void write_listings(struct page_data *data)
{
    CLEANUP(memory_release) bool *is_hot = memory_allocate(data->functions.keys.count, 1);
    mark_hot(data, data->running.items, is_hot);
    mark_hot(data, data->waiting.items, is_hot);
    CLEANUP(array_deinit) ARRAY(struct place) places = {0};
    for (uint32_t i = 1; i < data->frames.keys.count; i++) {
        uint32_t function = data_function_of_frame(data, i);
        uint32_t place = key_low(&data->frames, i);
        if (is_hot[function] && place != 0) {
            ARRAY_PUSH(&places, (struct place){function, key_high(&data->places, place),
                                               key_low(&data->places, place)});
        }
    }
    ARRAY_SORT(&places, compare_places);
    size_t most_length = data->json.length + MOST_SOURCE_BYTES;
    for (size_t start = 0, end = 0; start < places.count; start = end) {
        const struct place *first = &places.items[start];
        while (end < places.count && places.items[end].function == first->function &&
               places.items[end].file == first->file) {
            end++;
        }
        write_listing(data, first, end - start, data->json.length < most_length);
    }
}

/// Without their folders, which can name the user.
static void write_file_names(struct page_data *data)
{
    CLEANUP(key_table_deinit) struct key_table seen = {0};
    for (size_t i = 0; i < data->places.keys.count; i++) {
        string_id file = {key_high(&data->places, i)};
        size_t count = seen.keys.count;
        if (key_table_intern(&seen, file.index) == count) {
            data_open(data, '[');
            data_number(data, file.index);
            data_text(data, str_base_name(profile_str(data->profile, file)));
            data_close(data, ']');
        }
    }
}

void data_add_sources(struct page_data *data)
{
    data_key(data, "hasSource");
    data_flag(data, data->page->find_source != NULL);
    data_key(data, "sourceFiles");
    data_open(data, '[');
    write_file_names(data);
    data_close(data, ']');
    data_key(data, "listings");
    data_open(data, '[');
    if (data->page->find_source != NULL) {
        write_listings(data);
    }
    data_close(data, ']');
}
