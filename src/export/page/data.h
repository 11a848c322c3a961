// What a page holds, while it is gathered. viewer/data.js reads it, and describes each key.
#pragma once

#include "base/memory.h"
#include "export/page/page.h"

/// Entries of samples, tree nodes and signposts go in columns of numbers; all else is JSON.
struct page_data {
    const struct page *page;
    const struct profile *profile;
    struct buffer json;
    struct buffer columns; // Variable-length numbers, one column after another.
    struct warning_list warnings;

    int64_t end_ns;  // Of the last thing on the timeline.
    int64_t step_ns; // Of the steps in which samples are merged, or 0.
    bool *is_system; // By the profile's function id.

    // Each of these numbers what the page holds. Entry 0 stands for none.
    struct key_table threads;   // Of the profile's ids.
    struct key_table functions; // Of the profile's ids.
    struct key_table places;    // Of files and lines.
    struct key_table frames;    // Of functions, each doubled plus 1 if expanded, and places.
    struct key_table nodes;     // Of parents and frames. A parent comes before its children.
    ARRAY(int64_t) running;     // By node: the weight of the samples that end there.
    ARRAY(int64_t) waiting;
};

/// Appends `"key":`, after a comma where one is needed.
void data_key(struct page_data *data, const char *key);
/// Each of these appends a value, after a comma where one is needed.
void data_open(struct page_data *data, char bracket);
void data_text(struct page_data *data, struct str text);
void data_string(struct page_data *data, string_id id);
void data_number(struct page_data *data, int64_t number);
void data_flag(struct page_data *data, bool flag);
void data_close(struct page_data *data, char bracket);

/// Adds a number to the current column.
void data_cell(struct page_data *data, uint64_t number);

static inline uint32_t key_high(const struct key_table *table, size_t index)
{
    return (uint32_t)(table->keys.items[index] >> 32);
}

static inline uint32_t key_low(const struct key_table *table, size_t index)
{
    return (uint32_t)table->keys.items[index];
}

static inline uint32_t data_function_of_frame(const struct page_data *data, uint32_t frame)
{
    return key_high(&data->frames, frame) / 2;
}

// The steps of page_write, in their order.
void data_add_samples(struct page_data *data);
MUST_USE bool data_add_functions(struct page_data *data, struct error *err);
void data_add_sources(struct page_data *data);
void data_add_intervals(struct page_data *data);
void data_add_memory(struct page_data *data);
void data_add_signposts(struct page_data *data);
void data_add_threads(struct page_data *data);
