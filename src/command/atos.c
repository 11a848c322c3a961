// Addresses to names, with the flags and the output of Apple's atos.
#include <inttypes.h>

#include "base/number.h"
#include "base/utf8.h"
#include "codec/source.h"
#include "command/load.h"
#include "symbol/finder.h"

enum { LONGEST_WORD = 4096, READ_SIZE = 1024 * 1024 };

static const struct option object_option = {"--object", OPTION_PATH, "PATH",
                                            "The binary, app or dSYM.", "-o"};
static const struct option arch_option = {
    "--arch", OPTION_TEXT, "NAME", "The slice of a fat file; by default this machine's.", "-arch"};
static const struct option load_option = {"--load-address", OPTION_TEXT, "HEX",
                                          "Where the process had the image.", "-l"};
static const struct option slide_option = {"--slide", OPTION_TEXT, "HEX",
                                           "How far that was from its link-time address.", "-s"};
static const struct option offset_option = {"--offset", OPTION_FLAG, NULL,
                                            "The addresses are offsets into the image.", "-offset"};
static const struct option file_option = {"--file", OPTION_PATH, "FILE",
                                          "Read the addresses from this file.", "-f"};
static const struct option inline_option = {"--inlineFrames", OPTION_FLAG, NULL,
                                            "Show inlined calls too, innermost first.", "-i"};
static const struct option long_inline_option = {"-inlineFrames", OPTION_FLAG, NULL,
                                                 "The same as -i."};
static const struct option delimiter_option = {
    "--delimiter", OPTION_TEXT, "TEXT", "Put this, not a line end, between inlined calls.", "-d"};
static const struct option full_path_option = {
    "--fullPath", OPTION_FLAG, NULL, "Show the whole path of a source file.", "-fullPath"};

struct question {
    struct str word;
    uint64_t address;
    size_t first_frame;
    size_t frame_count; // 0 if the word is no address in the image.
    bool has_start;
    uint64_t offset;
};

struct turn {
    uint64_t address;
    struct question *question;
};

struct atos {
    struct host *host;
    struct warning_list warnings;
    size_t warnings_shown;
    struct symbol_finder *finder;
    struct symbolizer *symbolizer;
    struct location location;
    struct str image_name;
    uint64_t load_address;
    uint64_t slide;
    bool shows_inlines;
    bool shows_full_path;
    const char *delimiter; // NULL for a line end.

    ARRAY(struct question) questions;
    ARRAY(struct turn) order;
    ARRAY(struct source_frame) frames;
};

static void atos_deinit(struct atos *atos)
{
    symbol_finder_destroy(atos->finder);
    location_deinit(&atos->location);
    warning_list_deinit(&atos->warnings);
    array_deinit(&atos->questions);
    array_deinit(&atos->order);
    array_deinit(&atos->frames);
}

static void show_warnings(struct atos *atos)
{
    for (; atos->warnings_shown < atos->warnings.all.count; atos->warnings_shown++) {
        atos->host->warn(atos->host->context, &atos->warnings.all.items[atos->warnings_shown]);
    }
}

static int compare_addresses(const void *a, const void *b)
{
    return COMPARE(((const struct turn *)a)->address, ((const struct turn *)b)->address);
}

/// In the order of their addresses, lookups find most of what they read in the processor's cache.
static void look_up_all(struct atos *atos)
{
    atos->order.count = atos->frames.count = 0;
    for (size_t i = 0; i < atos->questions.count; i++) {
        struct question *question = &atos->questions.items[i];
        if (number_parse_hex(question->word, &question->address)) {
            ARRAY_PUSH(&atos->order, (struct turn){question->address, question});
        }
    }
    ARRAY_SORT(&atos->order, compare_addresses);
    struct location *location = &atos->location;
    for (size_t i = 0; i < atos->order.count; i++) {
        struct question *question = atos->order.items[i].question;
        if (!symbolizer_lookup_loaded(atos->symbolizer, question->address, atos->load_address,
                                      false, location) &&
            object_segment_at(symbolizer_object(atos->symbolizer),
                              question->address - atos->slide) != NULL) {
            ARRAY_PUSH(&location->frames, (struct source_frame){0});
        }
        size_t count = location->frames.count;
        question->first_frame = atos->frames.count;
        question->frame_count = atos->shows_inlines ? count : SMALLER(count, 1);
        question->has_start = location->has_start;
        question->offset = location->offset;
        for (size_t j = count - question->frame_count; j < count; j++) {
            ARRAY_PUSH(&atos->frames, location->frames.items[j]);
        }
    }
}

static void append_frame(struct atos *atos, const struct question *question,
                         const struct source_frame *frame)
{
    struct buffer *out = &atos->host->out->pending;
    uint64_t linked = question->address - atos->slide;
    if (frame->function.length > 0) {
        utf8_append_printable(out, frame->function);
    } else {
        buffer_printf(out, "0x%0*" PRIx64, linked > UINT32_MAX ? 16 : 8, linked);
    }
    buffer_append_text(out, " (in ");
    utf8_append_printable(out, atos->image_name);
    buffer_append_char(out, ')');
    if (frame->file.length > 0) {
        buffer_append_text(out, " (");
        utf8_append_printable(out,
                              atos->shows_full_path ? frame->file : str_base_name(frame->file));
        buffer_printf(out, ":%" PRIu32 ")", frame->line);
    } else if (question->has_start) {
        buffer_printf(out, " + %" PRIu64, question->offset);
    }
}

/// Answers the questions that have gathered, in the order in which they came.
static void answer_all(struct atos *atos)
{
    struct sink *out = atos->host->out;
    look_up_all(atos);
    show_warnings(atos);
    for (size_t i = 0; i < atos->questions.count; i++) {
        const struct question *question = &atos->questions.items[i];
        if (question->frame_count == 0) {
            utf8_append_printable(&out->pending, question->word);
        }
        for (size_t j = 0; j < question->frame_count; j++) {
            if (j > 0) {
                buffer_append_text(&out->pending, atos->delimiter != NULL ? atos->delimiter : "\n");
            }
            append_frame(atos, question, &atos->frames.items[question->first_frame + j]);
        }
        // Where an answer can have several lines, an empty one tells a script that it is complete.
        buffer_append_text(&out->pending,
                           atos->shows_inlines && atos->delimiter == NULL ? "\n\n" : "\n");
        sink_drain(out);
    }
    atos->questions.count = 0;
}

/// Flushes before each read, because the writer may be waiting for the answer.
static bool answer_stream(struct atos *atos, struct stream *stream, struct error *err)
{
    CLEANUP(buffer_deinit) struct buffer pending = {0};
    for (size_t got = 1; got > 0;) {
        sink_flush(atos->host->out);
        if (!stream->read(stream, buffer_reserve(&pending, READ_SIZE), READ_SIZE, &got, err)) {
            return false;
        }
        pending.length += got;
        size_t complete = pending.length;
        while (got > 0 && complete > 0 && !char_is_space(pending.chars[complete - 1])) {
            complete--;
        }
        struct str rest = str_head(buffer_str(&pending), complete);
        for (struct str word; (word = str_take_word(&rest)).length > 0;) {
            str_take_prefix(&word, "\xEF\xBB\xBF");
            ARRAY_PUSH(&atos->questions, (struct question){word});
        }
        answer_all(atos);
        pending.length -= complete;
        memmove(pending.chars, pending.chars + complete, pending.length);
        if (pending.length > LONGEST_WORD) {
            return error_set(
                err, ERROR_INPUT,
                "a word is over %d bytes long; give addresses with spaces between them",
                LONGEST_WORD);
        }
    }
    return !stream_was_cut_off(stream) ||
           error_set(err, ERROR_INPUT, "it is cut off; copy it again");
}

static bool answer_file(struct atos *atos, const char *path, struct error *err)
{
    if (strcmp(path, "-") != 0) {
        CLEANUP(source_deinit) struct source source = {0};
        return (source_init(&source, path, (struct progress){0}, err) &&
                answer_stream(atos, source.stream, err)) ||
               error_wrap(err, "%s", path);
    }
    // A source reads ahead to recognise its content, which a dialogue does not allow.
    struct stream *stream = stream_create_file(path, (struct progress){0}, err);
    bool is_done = stream != NULL && answer_stream(atos, stream, err);
    stream_destroy(stream);
    return is_done || error_wrap(err, "standard input");
}

static bool read_placement(const struct request *request, uint64_t *number, struct error *err)
{
    const struct option *const ways[] = {&load_option, &slide_option, &offset_option};
    size_t given = 0;
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        given += request_find(request, ways[i]) != NULL;
        const char *text = request_text(request, ways[i]);
        if (text != NULL && !number_parse_hex(str_from(text), number)) {
            return error_set(err, ERROR_USAGE,
                             "%s takes a hexadecimal number such as 0x1047f0000, not '%s'",
                             ways[i]->short_name, text);
        }
    }
    return given <= 1 || error_set(err, ERROR_USAGE, "give only one of -l, -s and -offset");
}

static bool open_image(struct atos *atos, struct request *request, struct error *err)
{
    const char *path = request_text(request, &object_option);
    if (path == NULL) {
        return error_set(err, ERROR_USAGE, "atos needs a binary or dSYM, as in: %s",
                         request->command->examples[0]);
    }
    if (!read_placement(request, &atos->load_address, err)) {
        return false;
    }
    atos->finder =
        symbol_finder_create(request_texts(request, &symbols_option), &atos->warnings, err);
    if (atos->finder == NULL) {
        return false;
    }
    atos->symbolizer =
        symbol_finder_open(atos->finder, path, request_text(request, &arch_option), err);
    if (atos->symbolizer == NULL) {
        return false;
    }
    const struct object *object = symbolizer_object(atos->symbolizer);
    atos->image_name = str_base_name(str_from(object->path));
    if (request_find(request, &load_option) == NULL &&
        request_find(request, &offset_option) == NULL) {
        atos->load_address += object->base_address;
    }
    atos->slide = atos->load_address - object->base_address;
    struct wanted_image wanted = {object->id, atos->image_name.chars, .search_widely = true};
    symbol_finder_find(atos->finder, &wanted);
    symbol_finder_warn_of_others(atos->finder, &wanted);
    symbol_finder_warn_if_unused(atos->finder, &wanted);
    return true;
}

static bool run(struct request *request, struct host *host, struct error *err)
{
    CLEANUP(atos_deinit) struct atos atos = {host};
    atos.shows_inlines = request_find(request, &inline_option) != NULL ||
                         request_find(request, &long_inline_option) != NULL;
    atos.shows_full_path = request_find(request, &full_path_option) != NULL;
    atos.delimiter = request_text(request, &delimiter_option);
    bool is_open = open_image(&atos, request, err);
    show_warnings(&atos);
    if (!is_open) {
        return false;
    }
    const char *file = request_text(request, &file_option);
    if ((file != NULL || request->operands.count == 0) &&
        !answer_file(&atos, file != NULL ? file : "-", err)) {
        return false;
    }
    for (size_t i = 0; i < request->operands.count; i++) {
        ARRAY_PUSH(&atos.questions,
                   (struct question){str_trim(str_from(request->operands.items[i]))});
    }
    answer_all(&atos);
    return true;
}

const struct command atos_command = {
    .name = "atos",
    .operands = "[ADDRESS...]",
    .purpose = "Addresses to names, as Apple's atos does.",
    .details = "Names hexadecimal addresses in a Mach-O or ELF image. Without any, it answers "
               "standard input line by line. Addresses are link-time ones unless -l, -s or -offset "
               "says otherwise. A link named atos runs this command.",
    .examples =
        (const char *const[]){
            "tracegist atos -o App.app.dSYM -arch arm64 -l 0x1047f0000 0x1047f3a8c",
            "tracegist atos -o ./feed -i -fullPath -offset -f offsets.txt", NULL},
    .groups =
        (const struct option_group *const[]){
            &(const struct option_group){
                "The image", (const struct option *const[]){&object_option, &arch_option,
                                                            &symbols_option, NULL}},
            &(const struct option_group){
                "The addresses",
                (const struct option *const[]){&load_option, &slide_option, &offset_option,
                                               &file_option, NULL}},
            &(const struct option_group){
                "Output", (const struct option *const[]){&inline_option, &long_inline_option,
                                                         &delimiter_option, &full_path_option,
                                                         NULL}},
            NULL},
    .run = run,
};
