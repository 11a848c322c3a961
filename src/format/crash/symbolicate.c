#include "format/crash/readers.h"

/// A bracket alone does not make JSON: a log's lines start with one too.
static bool starts_json(struct str text)
{
    if (str_take_prefix(&text, "[")) {
        text = str_trim(text);
    }
    return str_starts_with(text, "{");
}

/// An .ips file is a line of JSON and then a body of JSON or text. Diagnostics may be JSON lines.
static bool name_parts(struct namer *namer, struct error *err)
{
    CLEANUP(json_editor_deinit) struct json_editor editor = {&namer->patch};
    for (struct str rest = str_trim(namer->patch.original); rest.length > 0;
         rest = str_trim(rest)) {
        if (!starts_json(rest)) {
            text_report_name(&rest, namer);
        } else if (!json_editor_take(&editor, &rest, err) ||
                   !json_report_name(&editor, namer, err)) {
            struct error cause = *err;
            return error_set(err, cause.kind, "%s; copy the report again, whole and unedited",
                             cause.message);
        }
    }
    return namer->result->format != NULL ||
           error_set(err, ERROR_INPUT,
                     "it has no backtrace; give a .crash or .ips report, the text of `sample` or "
                     "spindump, or MetricKit diagnostics");
}

static bool read_report(struct source *source, struct buffer *text, struct error *err)
{
    if (source->is_folder) {
        return error_set(err, ERROR_INPUT, "this is a folder; name one report in it");
    }
    if (!stream_read_all(source->stream, text, REPORT_MAX_BYTES, err)) {
        return false;
    }
    return str_trim(buffer_str(text)).length > 0 ||
           error_set(err, ERROR_INPUT, "the file is empty; copy the report again");
}

/// Web pages turn spaces into no-break spaces. Two spaces have as many bytes, so a patch that is
/// made on the copy fits the text.
static void copy_with_plain_spaces(struct str text, struct buffer *copy)
{
    buffer_append(copy, text);
    for (size_t i = 1; i < text.length; i++) {
        if (text.chars[i - 1] == '\xC2' && text.chars[i] == '\xA0') {
            copy->chars[i - 1] = copy->chars[i] = ' ';
        }
    }
}

bool symbolicate_report(struct source *source, struct text_list symbol_paths,
                        struct symbolicated *out, struct error *err)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    if (!read_report(source, &text, err)) {
        return error_wrap(err, "%s", source->name);
    }
    CLEANUP(buffer_deinit) struct buffer plain = {0};
    copy_with_plain_spaces(buffer_str(&text), &plain);
    CLEANUP(namer_deinit)
    struct namer namer = {out, symbol_finder_create(symbol_paths, &out->warnings, err),
                          .patch = {buffer_str(&plain)}};
    if (namer.finder == NULL) {
        return false;
    }
    if (!name_parts(&namer, err)) {
        return error_wrap(err, "%s", source->name);
    }
    if (stream_was_cut_off(source->stream)) {
        warning_add(&out->warnings, SEVERITY_WARNING, "truncated",
                    "%s is cut off (truncated); copy it again for the rest", source->name);
    }
    namer_finish(&namer);
    namer.patch.original = buffer_str(&text);
    patch_apply(&namer.patch, &out->text);
    return true;
}

void symbolicated_deinit(struct symbolicated *result)
{
    buffer_deinit(&result->text);
    array_deinit(&result->missing);
    warning_list_deinit(&result->warnings);
    arena_deinit(&result->arena);
}
