// speedscope's own JSON: a sampled profile for each thread, with its samples in the order of time.
#include "base/memory.h"
#include "export/exporter.h"
#include "export/stacks.h"
#include "export/words.h"
#include "query/names.h"
#include "render/writers.h"

struct speedscope_writer {
    const struct view *view;
    struct sink *out;
    struct sample_list samples;
    struct shown_stack stack;
    uint32_t *numbers;                // By label: one more than its place in `frames`, or 0.
    ARRAY(struct shown_frame) frames; // The first that was seen of each label.
};

static void writer_deinit(struct speedscope_writer *writer)
{
    array_deinit(&writer->samples);
    shown_stack_deinit(&writer->stack);
    memory_free(writer->numbers);
    array_deinit(&writer->frames);
}

static void write_stack(struct speedscope_writer *writer, const struct sample *sample)
{
    struct buffer *out = &writer->out->pending;
    shown_stack_set(&writer->stack, sample);
    for (size_t i = 0; i < writer->stack.frames.count; i++) {
        struct shown_frame shown = writer->stack.frames.items[i];
        if (writer->numbers[shown.label] == 0) {
            ARRAY_PUSH(&writer->frames, shown);
            writer->numbers[shown.label] = (uint32_t)writer->frames.count;
        }
        buffer_append_char(out, i == 0 ? '[' : ',');
        export_append_number(out, writer->numbers[shown.label] - 1);
    }
    buffer_append_char(out, ']');
    sink_drain(writer->out);
}

static void append_thread_name(const struct selection *selection, uint32_t thread,
                               struct buffer *out)
{
    CLEANUP(buffer_deinit) struct buffer name = {0};
    string_id process = profile_process_of(selection->profile, thread)->name;
    if (selection->process_count > 1 && process.index != 0) {
        buffer_printf(&name, "%s: ", profile_text(selection->profile, process));
    }
    names_append_thread(selection->profile, thread, &name);
    json_append_string(out, buffer_str(&name));
}

static void write_thread(struct speedscope_writer *writer, const struct sample *samples,
                         size_t count)
{
    const struct selection *selection = &writer->view->selection;
    struct buffer *out = &writer->out->pending;
    buffer_append_text(out, "{\"type\":\"sampled\",\"name\":");
    append_thread_name(selection, samples->thread, out);
    buffer_printf(out, ",\"unit\":\"%s\",\"startValue\":0,\"endValue\":",
                  selection->unit == UNIT_NS      ? "nanoseconds"
                  : selection->unit == UNIT_BYTES ? "bytes"
                                                  : "none");
    export_append_number(out, (uint64_t)selection->thread_weights[samples->thread]);
    buffer_append_text(out, ",\n\"samples\":[");
    for (size_t i = 0; i < count; i++) {
        buffer_append_text(out, i == 0 ? "" : ",");
        write_stack(writer, &samples[i]);
    }
    buffer_append_text(out, "],\n\"weights\":[");
    for (size_t i = 0; i < count; i++) {
        buffer_append_text(out, i == 0 ? "" : ",");
        export_append_number(out, (uint64_t)samples[i].weight);
        sink_drain(writer->out);
    }
    buffer_append_text(out, "]}");
}

static void write_frames(struct speedscope_writer *writer)
{
    const struct profile *profile = writer->view->selection.profile;
    struct buffer *out = &writer->out->pending;
    for (size_t i = 0; i < writer->frames.count; i++) {
        struct shown_frame shown = writer->frames.items[i];
        buffer_append_text(out, i == 0 ? "\n{\"name\":" : ",\n{\"name\":");
        json_append_string(out, str_from(writer->view->labels.items[shown.label].full_name));
        string_id file = profile->frames.items[shown.frame.index].file;
        if (file.index != 0) {
            buffer_append_text(out, ",\"file\":");
            json_append_string(out, profile_str(profile, file));
        }
        buffer_append_char(out, '}');
        sink_drain(writer->out);
    }
}

static bool write_speedscope(const struct view *view, struct sink *out, struct error *err)
{
    (void)err;
    CLEANUP(writer_deinit)
    struct speedscope_writer writer = {.view = view,
                                       .out = out,
                                       .stack.view = view,
                                       .numbers =
                                           memory_allocate(view->labels.count, sizeof(uint32_t))};
    samples_by_thread(&view->selection, &writer.samples);
    buffer_append_text(&out->pending,
                       "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\",\n"
                       "\"exporter\":\"tracegist@" TRACEGIST_VERSION "\",\"name\":");
    json_append_string(&out->pending, export_title(&view->selection));
    buffer_append_text(&out->pending, ",\"activeProfileIndex\":0,\"profiles\":[\n");
    for (size_t start = 0, end = 0; start < writer.samples.count; start = end) {
        end = samples_thread_end(&writer.samples, start);
        buffer_append_text(&out->pending, start == 0 ? "" : ",\n");
        write_thread(&writer, writer.samples.items + start, end - start);
    }
    buffer_append_text(&out->pending, "],\n\"shared\":{\"frames\":[");
    write_frames(&writer);
    buffer_append_text(&out->pending, "]}}\n");
    return true;
}

const struct exporter speedscope_exporter = {.write = write_speedscope};
