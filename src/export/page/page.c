#include "export/page/page.h"

#include "codec/gzip_sink.h"
#include "export/page/assets.h"
#include "export/page/data.h"
#include "export/words.h"
#include "query/ownership.h"
#include "render/writers.h"

/// JavaScript's numbers hold whole numbers exactly up to here.
#define LARGEST_EXACT (INT64_C(1) << 53)

static void data_deinit(struct page_data *data)
{
    buffer_deinit(&data->json);
    buffer_deinit(&data->columns);
    warning_list_deinit(&data->warnings);
    memory_free(data->is_system);
    key_table_deinit(&data->threads);
    key_table_deinit(&data->functions);
    key_table_deinit(&data->places);
    key_table_deinit(&data->frames);
    key_table_deinit(&data->nodes);
    array_deinit(&data->running);
    array_deinit(&data->waiting);
}

/// The page quotes what it adds to a command line; these words come quoted.
static void write_command(struct page_data *data)
{
    const struct page *page = data->page;
    CLEANUP(buffer_deinit) struct buffer text = {0};
    shell_append_command(&text, page->files);
    data_key(data, "files");
    data_text(data, buffer_str(&text));
    data_key(data, "fixedOptions");
    data_open(data, '[');
    for (size_t i = 0; i < page->fixed_options.count; i += 2) {
        const char *const *words = page->fixed_options.items + i;
        text.length = 0;
        shell_append_command(&text, (struct text_list){words, words[1] == NULL ? 1 : 2});
        data_text(data, buffer_str(&text));
    }
    data_close(data, ']');
}

static void write_switches(struct page_data *data)
{
    const struct query *query = data->page->query;
    const struct {
        const char *key;
        bool is_on;
    } switches[] = {{"invert", data->page->is_inverted},
                    {"hideSystem", !query->show_system},
                    {"byThread", query->by_thread},
                    {"flatten", query->flatten_recursion},
                    {"noInlines", query->no_inlines}};
    data_key(data, "switches");
    data_open(data, '{');
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        data_key(data, switches[i].key);
        data_flag(data, switches[i].is_on);
    }
    data_close(data, '}');
    data_key(data, "metric");
    static const char *const metrics[] = {
        [METRIC_CPU] = "cpu",     [METRIC_WAIT] = "wait",     [METRIC_WALL] = "wall",
        [METRIC_BYTES] = "bytes", [METRIC_ALLOCS] = "allocs", [METRIC_LIVE] = "live"};
    data_text(data, str_from(metrics[query->metric]));
}

static void write_run(struct page_data *data)
{
    const struct selection *samples = data->page->samples;
    const struct profile *profile = data->profile;
    const struct index_list *recordings = &data->page->signposts->recordings;
    const struct run *run = &profile->runs.items[recordings->count > 0 ? recordings->items[0] : 0];
    struct str title = run->conditions.target_name.index != 0
                           ? profile_str(profile, run->conditions.target_name)
                           : str_base_name(profile_str(profile, profile->origins.items[0].name));
    if (samples != NULL) {
        run = samples->parts.items[0].run;
        title = samples->process_count > 0 || run->conditions.target_name.index == 0
                    ? export_title(samples)
                    : title;
        for (size_t i = 0; i < samples->parts.count; i++) {
            data->end_ns = LARGER(data->end_ns, samples->parts.items[i].length_ns);
        }
    }
    data->end_ns = LARGER(data->end_ns, run->conditions.duration_ns);
    data_key(data, "title");
    data_text(data, title);
    data_key(data, "template");
    data_string(data, run->conditions.template_name);
    data_key(data, "runCount");
    data_number(data, (int64_t)recordings->count);
}

static void write_measures(struct page_data *data)
{
    const struct selection *samples = data->page->samples;
    const struct query *query = data->page->query;
    bool is_wall_time = false;
    for (size_t i = 0; samples != NULL && i < samples->parts.count; i++) {
        is_wall_time |= samples->parts.items[i].table->is_wall_time;
    }
    data_key(data, "unit");
    data_text(data, str_from(unit_name(samples == NULL ? UNIT_NS : samples->unit)));
    data_key(data, "hasTimes");
    data_flag(data, samples == NULL || samples->has_times);
    data_key(data, "hasCounts");
    data_flag(data, samples != NULL && samples->has_counts);
    data_key(data, "isWallTime");
    data_flag(data, is_wall_time);
    data_key(data, "start");
    data_number(data, query->has_start ? query->start_ns : 0);
    data_key(data, "end");
    data_number(data, query->has_end ? SMALLER(query->end_ns, data->end_ns) : data->end_ns);
    data_key(data, "step");
    data_number(data, data->step_ns);
    if (samples != NULL && LARGER(samples->weight, data->end_ns) > LARGEST_EXACT) {
        warning_add(&data->warnings, SEVERITY_NOTE, "rounded",
                    "figures this large are rounded to 15 digits in a page");
    }
}

static void write_warnings(struct page_data *data)
{
    CLEANUP(buffer_deinit) struct buffer sentence = {0};
    data_key(data, "warnings");
    data_open(data, '[');
    for (size_t i = 0; i < data->warnings.all.count; i++) {
        sentence.length = 0;
        warning_append_sentence(&sentence, &data->warnings.all.items[i]);
        data_text(data, buffer_str(&sentence));
    }
    data_close(data, ']');
}

static bool gather(struct page_data *data, struct error *err)
{
    const struct page *page = data->page;
    data->is_system = memory_allocate(data->profile->functions.count, sizeof(bool));
    if (page->samples != NULL && !ownership_find(page->samples, data->is_system, err)) {
        return false;
    }
    struct key_table *tables[] = {&data->threads, &data->functions, &data->places, &data->frames,
                                  &data->nodes};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        key_table_intern(tables[i], 0);
    }
    warning_add_all(&data->warnings, page->warnings);
    data_open(data, '{');
    data_add_samples(data);
    if (!data_add_functions(data, err)) {
        return false;
    }
    data_add_sources(data);
    data_add_intervals(data);
    data_add_memory(data);
    data_add_signposts(data);
    data_add_threads(data);
    write_command(data);
    write_switches(data);
    write_run(data);
    write_measures(data);
    write_warnings(data);
    data_close(data, '}');
    return true;
}

static void append_base64(struct buffer *out, struct str bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (; bytes.length > 0; bytes = str_skip(bytes, 3)) {
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++) {
            bits = bits << 8 | (i < bytes.length ? (uint8_t)bytes.chars[i] : 0U);
        }
        char group[] = "====";
        for (size_t i = 0; i <= SMALLER(bytes.length, 3); i++) {
            group[i] = digits[bits >> (18 - 6 * i) & 63];
        }
        buffer_append(out, (struct str){group, 4});
    }
}

static void append_columns(struct buffer *out, const struct page_data *data)
{
    CLEANUP(sink_deinit) struct sink packed = {0};
    struct sink *gzip = gzip_sink_create(&packed);
    gzip->write(gzip->context, buffer_str(&data->columns));
    gzip_sink_finish(gzip);
    append_base64(out, buffer_str(&packed.pending));
}

static void append_part(struct buffer *out, struct str name, const struct page_data *data)
{
    if (str_is(name, "style")) {
        buffer_append(out, page_style);
    } else if (str_is(name, "script")) {
        buffer_append(out, page_script);
    } else if (str_is(name, "style digest")) {
        append_base64(out, page_style_digest);
    } else if (str_is(name, "script digest")) {
        append_base64(out, page_script_digest);
    } else if (str_is(name, "facts")) {
        buffer_append(out, buffer_str(&data->json));
    } else {
        append_columns(out, data);
    }
}

bool page_write(const struct page *page, struct sink *out, struct error *err)
{
    CLEANUP(data_deinit) struct page_data data = {page, page->profile};
    if (!gather(&data, err)) {
        return false;
    }
    // The markup names each part between two at signs.
    for (struct str rest = page_markup; rest.length > 0; sink_drain(out)) {
        buffer_append(&out->pending, str_take_until(&rest, '@'));
        if (rest.length > 0) {
            append_part(&out->pending, str_take_until(&rest, '@'), &data);
        }
    }
    return true;
}
