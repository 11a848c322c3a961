// What a page's timeline shows beside the threads: hangs, hitches, thermal states, memory
// and signposts.
#include "export/page/data.h"
#include "query/intervals.h"

enum { MOST_MESSAGE_BYTES = 1000 * 1000 };

static void write_interval(struct page_data *data, const struct interval *interval)
{
    static const char *const kinds[] = {
        [INTERVAL_HANG] = "hang", [INTERVAL_HITCH] = "hitch", [INTERVAL_THERMAL] = "thermal"};
    data_open(data, '{');
    data_key(data, "kind");
    data_text(data, str_from(kinds[interval->kind]));
    data_key(data, "name");
    data_string(data, interval->name);
    data_key(data, "start");
    data_number(data, interval->start_ns);
    data_key(data, "end");
    data_number(data, interval->end_ns);
    data_close(data, '}');
    data->end_ns = LARGER(data->end_ns, interval->end_ns);
}

static void gather_beside_signposts(const struct page *page, struct interval_list *list)
{
    const struct index_list *recordings = &page->signposts->recordings;
    for (size_t i = 0; i < page->profile->intervals.count; i++) {
        const struct interval *interval = &page->profile->intervals.items[i];
        for (size_t j = 0; j < recordings->count; j++) {
            if (page->profile->runs.items[interval->run].recording == recordings->items[j]) {
                ARRAY_PUSH(list, *interval);
            }
        }
    }
}

void data_add_intervals(struct page_data *data)
{
    const struct selection *samples = data->page->samples;
    CLEANUP(array_deinit) struct interval_list list = {0};
    if (samples != NULL) {
        for (enum interval_kind kind = 0; kind <= INTERVAL_THERMAL; kind++) {
            intervals_select(samples, kind, &list);
        }
    } else {
        gather_beside_signposts(data->page, &list);
    }
    data_key(data, "intervals");
    data_open(data, '[');
    for (size_t i = 0; i < list.count; i++) {
        // A Mac that reports no thermal state has this one throughout.
        if (!str_is(profile_str(data->profile, list.items[i].name), "Unknown") ||
            list.items[i].kind != INTERVAL_THERMAL) {
            write_interval(data, &list.items[i]);
        }
    }
    data_close(data, ']');
}

void data_add_memory(struct page_data *data)
{
    const struct heap_track *track = data->page->memory;
    data_key(data, "memory");
    data_open(data, '[');
    for (size_t i = 0; track != NULL && i < track->steps.count; i++) {
        const struct heap_step *step = &track->steps.items[i];
        data_open(data, '[');
        data_number(data, step->time_ns);
        data_number(data, step->most_bytes);
        data_number(data, step->last_bytes);
        data_close(data, ']');
        data->end_ns = LARGER(data->end_ns, step->time_ns + 1);
    }
    data_close(data, ']');
}

/// Writes the distinct names, and the column that refers to them.
static void write_names(struct page_data *data, const struct signpost_list *list)
{
    CLEANUP(key_table_deinit) struct key_table logs = {0};
    CLEANUP(key_table_deinit) struct key_table names = {0};
    data_key(data, "signpostNames");
    data_open(data, '[');
    for (size_t i = 0; i < list->count; i++) {
        const struct signpost *signpost = list->items[i];
        uint32_t log =
            key_table_intern(&logs, key_pair(signpost->subsystem.index, signpost->category.index));
        size_t count = names.keys.count;
        uint32_t name = key_table_intern(&names, key_pair(log, signpost->name.index));
        data_cell(data, name);
        if (name == count) {
            data_open(data, '{');
            data_key(data, "name");
            data_string(data, signpost->name);
            data_key(data, "subsystem");
            data_string(data, signpost->subsystem);
            data_key(data, "category");
            data_string(data, signpost->category);
            data_close(data, '}');
        }
    }
    data_close(data, ']');
}

/// The same for messages. Message 0 is none.
static void write_messages(struct page_data *data, const struct signpost_list *list)
{
    CLEANUP(key_table_deinit) struct key_table messages = {0};
    CLEANUP(buffer_deinit) struct buffer text = {0};
    size_t most_length = data->json.length + MOST_MESSAGE_BYTES;
    size_t left_out = 0;
    key_table_intern(&messages, 0);
    data_key(data, "signpostMessages");
    data_open(data, '[');
    data_text(data, STR(""));
    for (size_t i = 0; i < list->count; i++) {
        const struct signpost *signpost = list->items[i];
        uint64_t key = key_pair(signpost->message.index, signpost->end_message.index);
        uint32_t number = 0;
        if (key_table_find(&messages, key, &number)) {
            data_cell(data, number);
        } else if (data->json.length >= most_length) {
            data_cell(data, 0);
            left_out++;
        } else {
            data_cell(data, key_table_intern(&messages, key));
            text.length = 0;
            buffer_append(&text, profile_str(data->profile, signpost->message));
            buffer_separate(&text, signpost->end_message.index == 0 ? "" : " ");
            buffer_append(&text, profile_str(data->profile, signpost->end_message));
            data_text(data, buffer_str(&text));
        }
    }
    data_close(data, ']');
    if (left_out > 0) {
        warning_add(&data->warnings, SEVERITY_NOTE, "messages_left_out",
                    "a page holds 1 MB of signpost messages, so %zu are left out; their times are "
                    "all here, and `tracegist signposts` reads every message",
                    left_out);
    }
}

void data_add_signposts(struct page_data *data)
{
    const struct signpost_list *list = &data->page->signposts->list;
    data_key(data, "signpostCount");
    data_number(data, (int64_t)list->count);
    write_names(data, list);
    write_messages(data, list);
    for (size_t i = 0; i < list->count; i++) {
        data_cell(data, (uint64_t)list->items[i]->start_ns);
        data->end_ns = LARGER(data->end_ns, list->items[i]->end_ns + 1);
    }
    for (size_t i = 0; i < list->count; i++) {
        data_cell(data, (uint64_t)signpost_length_ns(list->items[i]));
    }
    for (size_t i = 0; i < list->count; i++) {
        data_cell(data, list->items[i]->kind);
    }
    for (size_t i = 0; i < list->count; i++) {
        data_cell(data, key_table_intern(&data->threads, list->items[i]->thread.index));
    }
    for (size_t i = 0; i < list->count; i++) {
        data_cell(data, key_table_intern(&data->threads, list->items[i]->end_thread.index));
    }
}
