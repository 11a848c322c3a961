#include "report/missing_symbols.h"

enum { MOST_NOTES = 3 };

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

static void note_module(struct report *report, const struct view *view, const struct ranked *module)
{
    struct document *document = &report->document;
    const char *share = value_share(document, module->tally.weight, view->selection.weight).shown;
    const char *build_id = build_id_of(view->selection.profile, module->label);
    warning_add(&document->warnings, SEVERITY_NOTE, "no_symbols",
                "%s is in %s, which has no symbols; it needs the dSYM or binary %s%s", share,
                module->label->module, build_id == NULL ? "of that build" : "with UUID ",
                build_id == NULL ? "" : build_id);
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
    for (size_t i = 0; i < SMALLER(modules.count, MOST_NOTES); i++) {
        note_module(report, view, &modules.items[i]);
    }
    if (modules.count > MOST_NOTES) {
        warning_add(&report->document.warnings, SEVERITY_NOTE, "no_symbols",
                    "%zu more modules lack symbols; `tracegist info` gives their UUIDs",
                    modules.count - MOST_NOTES);
    }
    if (bare_weight >= least) {
        warning_add(&report->document.warnings, SEVERITY_NOTE, "bare_addresses",
                    "%s is at addresses for which the file gives no name or binary, as in "
                    "time-sample tables and exports before Xcode 14.3",
                    value_share(&report->document, bare_weight, view->selection.weight).shown);
    }
}
