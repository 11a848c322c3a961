#include "report/missing_symbols.h"

#include "render/writers.h"

enum { MOST_NOTES = 3, LONGEST_COMMAND = 200 };

static const char *build_id_of(const struct profile *profile, const struct label *label)
{
    string_id module = profile->functions.items[label->function.index].module;
    for (size_t i = 1; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        const struct function *function = &profile->functions.items[frame->function.index];
        string_id build_id = profile->images.items[frame->image.index].build_id;
        if (function->is_unnamed && function->module.index == module.index && build_id.index != 0) {
            return profile_text(profile, build_id);
        }
    }
    return NULL;
}

/// A UUID is written with hyphens, and an ELF build id without.
static bool is_uuid(const char *build_id)
{
    return build_id != NULL && strchr(build_id, '-') != NULL;
}

/// This report's own command with one more --symbols, or only that option if it would be long.
static const char *mending_command(struct report *report, const char *module, const char *build_id)
{
    const char *path = document_printf(&report->document, "path/to/%s%s", module,
                                       is_uuid(build_id) ? ".dSYM" : "");
    const char *const option[] = {"--symbols", path};
    struct report scratch = {report->options};
    report_next(&scratch, report->options->command, NULL, 0);
    CLEANUP(buffer_deinit) struct buffer command = {0};
    shell_append_command(&command, scratch.document.next.items[0]);
    document_deinit(&scratch.document);
    if (command.length > LONGEST_COMMAND) {
        command.length = 0;
        buffer_append_text(&command, "the same command with");
    }
    buffer_append_char(&command, ' ');
    shell_append_command(&command, (struct text_list){option, COUNT_OF(option)});
    return document_printf(&report->document, "; run: %s", buffer_text(&command));
}

/// Symbols are matched by id, so without one --symbols cannot help.
static void note_module(struct report *report, const struct view *view, const struct ranked *module,
                        bool *has_command)
{
    struct document *document = &report->document;
    const char *share = value_share(document, module->tally.weight, view->selection.weight).shown;
    const char *build_id = build_id_of(view->selection.profile, module->label);
    const char *command = "";
    if (build_id != NULL && !*has_command) {
        command = mending_command(report, module->label->module, build_id);
        *has_command = true;
    }
    const char *needed = build_id == NULL    ? "symbols of that build"
                         : is_uuid(build_id) ? "dSYM or binary with UUID "
                                             : "debug file or unstripped binary with build id ";
    warning_add(&document->warnings, SEVERITY_NOTE, "no_symbols",
                "%s is in %s, which has no symbols; it needs the %s%s%s", share,
                module->label->module, needed, build_id == NULL ? "" : build_id, command);
}

void missing_symbols_add_notes(struct report *report, const struct view *view,
                               const struct tally *self)
{
    const struct profile *profile = view->selection.profile;
    int64_t least = LARGER(report_least_weight(report->options, view->selection.weight), 1);
    CLEANUP(array_deinit) struct ranking modules = {0};
    int64_t bare_weight = 0;
    for (uint32_t i = FIRST_OTHER_LABEL; i < view->labels.count; i++) {
        const struct label *label = &view->labels.items[i];
        if (label->kind == LABEL_NO_SYMBOLS && self[i].weight >= least) {
            ARRAY_PUSH(&modules, (struct ranked){i, label, self[i]});
        } else if (label->kind == LABEL_FUNCTION &&
                   profile->functions.items[label->function.index].is_unnamed) {
            bare_weight += self[i].weight;
        }
    }
    ranking_sort(&modules);
    bool has_command = false;
    for (size_t i = 0; i < SMALLER(modules.count, MOST_NOTES); i++) {
        note_module(report, view, &modules.items[i], &has_command);
    }
    if (modules.count > MOST_NOTES) {
        warning_add(&report->document.warnings, SEVERITY_NOTE, "no_symbols",
                    "%zu more modules lack symbols; `tracegist info` gives their ids",
                    modules.count - MOST_NOTES);
    }
    if (bare_weight >= least) {
        warning_add(&report->document.warnings, SEVERITY_NOTE, "bare_addresses",
                    "%s is at addresses for which the file gives no name or binary, as in "
                    "time-sample tables and exports before Xcode 14.3",
                    value_share(&report->document, bare_weight, view->selection.weight).shown);
    }
}
