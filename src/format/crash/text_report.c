// The order of a text report: frames, then the Binary Images that they lie in, once for each
// process. What stands around a frame says whether its address is a return address.
#include "format/crash/readers.h"
#include "format/crash/text_line.h"

enum heading {
    UNDER_THREAD,
    UNDER_EXCEPTION, // Even frame 0 is a return address.
    UNDER_HEAVIEST,  // One stack from the outside in, without indentation.
    UNDER_TOTALS,    // Frames of the call graph again, in no order.
};

struct text_reader {
    struct namer *namer;
    struct patch *patch;
    struct str line_end;
    enum heading heading;
    bool follows_frame;
    ARRAY(struct frame_line) lines;
    struct report_images images;
    struct key_table callers;
};

static void reader_deinit(struct text_reader *reader)
{
    array_deinit(&reader->lines);
    array_deinit(&reader->images);
    key_table_deinit(&reader->callers);
}

static void name_lines(struct text_reader *reader, const struct report_images *images)
{
    for (size_t i = 0; i < reader->lines.count; i++) {
        frame_line_rewrite(&reader->lines.items[i], images, reader->line_end, reader->namer,
                           reader->patch);
    }
}

static void finish_process(struct text_reader *reader)
{
    report_images_sort(&reader->images);
    name_lines(reader, &reader->images);
    reader->lines.count = reader->images.count = 0;
}

static void read_heading(struct text_reader *reader, struct str line)
{
    // By words, since a web page may have changed the spaces between them.
    struct str first = str_take_word(&line);
    bool is_exception = !str_is(first, "Thread") && str_contains(line, "Backtrace");
    if (first.length > 0) {
        reader->heading = is_exception                ? UNDER_EXCEPTION
                          : str_is(first, "Heaviest") ? UNDER_HEAVIEST
                          : str_is(first, "Total")    ? UNDER_TOTALS
                                                      : UNDER_THREAD;
    }
}

static void place_in_tree(struct text_reader *reader, struct frame_line *line,
                          struct frame_line *previous)
{
    uint32_t number = 0;
    if (reader->heading == UNDER_TOTALS) {
        line->frame.is_return_address =
            key_table_find(&reader->callers, line->frame.address, &number);
    } else if (previous != NULL && previous->is_kernel == line->is_kernel && line->indent > 0 &&
               (line->indent > previous->indent || reader->heading == UNDER_HEAVIEST)) {
        previous->frame.is_return_address = true;
        key_table_intern(&reader->callers, previous->frame.address);
    }
}

static void add_frame(struct text_reader *reader, struct frame_line line)
{
    static const char *const formats[] = {[STYLE_CRASH] = "crash",
                                          [STYLE_LIST] = "crash",
                                          [STYLE_SAMPLE] = "sample",
                                          [STYLE_SPINDUMP] = "spindump"};
    if (reader->images.count > 0) {
        finish_process(reader);
    }
    ARRAY_PUSH(&reader->lines, line);
    struct frame_line *added = &ARRAY_LAST(&reader->lines);
    struct frame_line *previous = reader->follows_frame ? added - 1 : NULL;
    if (line.style == STYLE_CRASH) {
        added->frame.is_return_address = !line.is_first || reader->heading == UNDER_EXCEPTION;
        added->frame.has_line |= previous != NULL && previous->is_inlined;
    } else {
        place_in_tree(reader, added, previous);
    }
    struct symbolicated *result = reader->namer->result;
    result->format = result->format == NULL ? formats[line.style] : result->format;
}

static void read_line(struct text_reader *reader, struct str text)
{
    struct frame_line line;
    struct report_image image;
    bool is_frame = false;
    if (image_line_parse(text, &image)) {
        ARRAY_PUSH(&reader->images, image);
    } else if (frame_line_parse(text, &line)) {
        add_frame(reader, line);
        is_frame = true;
    } else {
        read_heading(reader, text);
    }
    reader->follows_frame = is_frame;
}

static struct str line_end_of(struct str text)
{
    size_t first = str_find(text, STR("\n"));
    if (first == STR_NOT_FOUND) {
        return str_contains(text, "\r") ? STR("\r") : STR("\n");
    }
    return str_ends_with(str_head(text, first), "\r") ? STR("\r\n") : STR("\n");
}

/// Console's view of an .ips file is its text, a heading "Full Report", and then the file.
void text_report_name(struct str *text, struct namer *namer)
{
    CLEANUP(reader_deinit) struct text_reader reader = {namer, &namer->patch, line_end_of(*text)};
    bool is_only_wrapping = true;
    bool has_heading = false;
    do {
        struct str line = text_take_line(text);
        is_only_wrapping &= line.length == 0 || json_is_wrapping(line);
        has_heading |= str_is(line, "Full Report");
        read_line(&reader, line);
    } while (text->length > 0 && !((is_only_wrapping || has_heading) && text->chars[0] == '{'));
    if (reader.lines.count > 0 && reader.images.count == 0) {
        warning_add(&namer->result->warnings, SEVERITY_WARNING, "truncated",
                    "the report ends before its Binary Images, which give the UUIDs that symbols "
                    "are found by; use the whole report");
    }
    finish_process(&reader);
}

void text_backtrace_name(struct patch *patch, const struct report_images *images,
                         struct namer *namer)
{
    CLEANUP(reader_deinit) struct text_reader reader = {namer, patch, STR("\n"), UNDER_EXCEPTION};
    struct frame_line line;
    for (struct str rest = patch->original; rest.length > 0;) {
        if (frame_line_parse(text_take_line(&rest), &line)) {
            add_frame(&reader, line);
            reader.follows_frame = true;
        }
    }
    name_lines(&reader, images);
}
