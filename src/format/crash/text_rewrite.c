// Writes names into the lines of text reports, as the tool that made the report would have.
#include <inttypes.h>

#include "base/number.h"
#include "base/utf8.h"
#include "format/crash/text_line.h"

enum { IMAGE_COLUMN_WIDTH = 30 };

/// Appends what follows the address. An inlined call gets a line of its own before its caller's,
/// which starts with `prefix` again.
static void append_crash_symbol(struct buffer *out, const struct location *location,
                                struct str prefix, struct str line_end)
{
    for (size_t i = 0; i < location->frames.count; i++) {
        const struct source_frame *frame = &location->frames.items[i];
        bool is_inlined = i + 1 < location->frames.count;
        buffer_append_char(out, ' ');
        append_function(out, frame);
        if (!is_inlined && location->has_start) {
            buffer_printf(out, " + %" PRIu64, location->offset);
        }
        if (frame->file.length > 0) {
            buffer_append_text(out, " (");
            append_source_line(out, frame);
            buffer_append_char(out, ')');
        }
        if (is_inlined) {
            buffer_append_text(out, " [inlined]");
            buffer_append(out, line_end);
            buffer_append(out, prefix);
        }
    }
}

static void append_listed_frame(struct buffer *out, size_t number, uint64_t address,
                                const struct report_image *image, const struct location *location,
                                struct str line_end)
{
    CLEANUP(buffer_deinit) struct buffer prefix = {0};
    struct str name = image == NULL ? STR("???") : image->name;
    buffer_printf(&prefix, "%-3zu %-*.*s\t0x%016" PRIx64, number, IMAGE_COLUMN_WIDTH,
                  STR_ARGS(name), address);
    buffer_append(out, number > 0 ? line_end : STR(""));
    buffer_append(out, buffer_str(&prefix));
    if (location != NULL) {
        append_crash_symbol(out, location, buffer_str(&prefix), line_end);
    } else if (image != NULL) {
        buffer_printf(out, " 0x%" PRIx64 " + %" PRIu64, image->load_address,
                      address - image->load_address);
    }
}

/// The list becomes a line for each frame, unless none of them can be named.
static void rewrite_list(const struct frame_line *line, const struct report_images *images,
                         struct str line_end, struct namer *namer, struct patch *patch)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    struct str rest = str_skip(str_head(line->symbol, line->symbol.length - 1), 1);
    struct report_frame frame = {.is_return_address = true};
    bool has_name = false;
    for (size_t number = 0; number_parse_hex(str_take_word(&rest), &frame.address); number++) {
        const struct report_image *image = report_images_find(images, frame.address);
        const struct location *location = namer_name(namer, image, frame);
        append_listed_frame(&text, number, frame.address, image, location, line_end);
        has_name |= location != NULL;
    }
    if (has_name) {
        patch_replace(patch, line->symbol, buffer_str(&text));
    }
}

static void append_tree_symbol(struct buffer *out, const struct frame_line *line,
                               const struct location *location)
{
    const struct source_frame *outermost = &ARRAY_LAST(&location->frames);
    append_function(out, outermost);
    if (line->style == STYLE_SAMPLE) {
        buffer_append_text(out, "  (in ");
        buffer_append(out, line->image);
        buffer_append_char(out, ')');
    }
    if (location->has_start) {
        buffer_printf(out, " + %" PRIu64, location->offset);
    }
    if (line->style == STYLE_SPINDUMP && line->image.length > 0) {
        buffer_append_text(out, " (");
        if (outermost->file.length > 0) {
            append_source_line(out, outermost);
            buffer_append_text(out, " in ");
        }
        buffer_append(out, line->image);
        buffer_append_char(out, ')');
    }
}

/// A row for an inlined call would move every row below it, so they follow on the same line.
static void append_inlined_calls(struct buffer *out, const struct location *location)
{
    for (size_t i = location->frames.count - 1; i-- > 0;) {
        buffer_append_text(out, i + 2 == location->frames.count ? "  [inlined: " : " > ");
        append_function(out, &location->frames.items[i]);
        if (location->frames.items[i].file.length > 0) {
            buffer_append_text(out, " (");
            append_source_line(out, &location->frames.items[i]);
            buffer_append_char(out, ')');
        }
        buffer_append_text(out, i == 0 ? "]" : "");
    }
}

static void rewrite_tree_row(const struct frame_line *line, const struct location *location,
                             struct patch *patch)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    append_tree_symbol(&text, line, location);
    patch_replace(patch, line->symbol, buffer_str(&text));
    if (line->style == STYLE_SAMPLE && ARRAY_LAST(&location->frames).file.length > 0) {
        text.length = 0;
        buffer_append_text(&text, "  ");
        append_source_line(&text, &ARRAY_LAST(&location->frames));
        patch_replace(patch, line->tail, buffer_str(&text));
    }
    text.length = 0;
    append_inlined_calls(&text, location);
    patch_replace(patch, (struct str){line->line.chars + line->line.length, 0}, buffer_str(&text));
}

void frame_line_rewrite(const struct frame_line *line, const struct report_images *images,
                        struct str line_end, struct namer *namer, struct patch *patch)
{
    if (line->style == STYLE_LIST) {
        rewrite_list(line, images, line_end, namer, patch);
        return;
    }
    const struct location *location =
        namer_name(namer, report_images_find(images, line->frame.address), line->frame);
    if (location != NULL && line->style == STYLE_CRASH) {
        CLEANUP(buffer_deinit) struct buffer text = {0};
        struct str prefix = str_head(line->line, (size_t)(line->symbol.chars - line->line.chars));
        append_crash_symbol(&text, location, prefix, line_end);
        patch_replace(patch, line->symbol, buffer_str(&text));
    } else if (location != NULL) {
        rewrite_tree_row(line, location, patch);
    }
}
