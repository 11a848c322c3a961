#include "report/report.h"

#include <inttypes.h>
#include <math.h>

#include "render/writers.h"

enum {
    WIDE_NAMES = 100,
    NARROW_NAMES = 60,
    TERSE_NAMES = 40,
    SHORTEST_ROW_BYTES = 8,
    FEW_ROWS = 3
};

struct fitter {
    const struct report_options *options;
    void (*build)(struct report *report, void *context);
    void *context;
    struct buffer bytes;
};

static void drop_notes(struct warning_list *list)
{
    size_t count = 0;
    for (size_t i = 0; i < list->all.count; i++) {
        if (list->all.items[i].severity == SEVERITY_WARNING) {
            list->all.items[count++] = list->all.items[i];
        }
    }
    list->all.count = count;
}

/// Leaves the output in `bytes`, and says whether it fits.
static bool attempt(struct fitter *fitter, struct detail detail, bool is_cut)
{
    const struct report_options *options = fitter->options;
    struct report report = {options, detail, {.command = options->command}};
    fitter->build(&report, fitter->context);
    if (detail.is_terse) {
        drop_notes(&report.document.warnings);
        report.document.next.count = 0;
    }
    if (is_cut) {
        warning_add(&report.document.warnings, SEVERITY_NOTE, "budget",
                    "cut to fit --budget %zu; --budget 0 shows all", options->budget_bytes);
    }
    fitter->bytes.length = 0;
    if (options->format == OUTPUT_JSON) {
        write_json(&report.document, &fitter->bytes);
    } else if (options->format == OUTPUT_MARKDOWN) {
        write_markdown(&report.document, &fitter->bytes);
    } else {
        write_text(&report.document, options->colour, &fitter->bytes);
    }
    document_deinit(&report.document);
    return options->budget_bytes == 0 || fitter->bytes.length <= options->budget_bytes;
}

/// Finds the most rows that fit, from `detail.max_rows` up to `most`.
static bool fit_rows(struct fitter *fitter, struct detail detail, size_t most)
{
    if (!attempt(fitter, detail, true)) {
        return false;
    }
    while (detail.max_rows < most) {
        struct detail more = detail;
        more.max_rows += (most - detail.max_rows + 1) / 2;
        if (attempt(fitter, more, true)) {
            detail = more;
        } else {
            most = more.max_rows - 1;
        }
    }
    return attempt(fitter, detail, true);
}

/// Keeps the whole lines that fit before a mark.
static void cut_bytes(struct buffer *bytes, size_t budget)
{
    struct str mark = STR("[cut by --budget]\n");
    mark = budget >= mark.length ? mark : str_head(STR("[cut]\n"), budget);
    struct str kept = str_head(buffer_str(bytes), budget - mark.length);
    size_t last_line_end = str_find_last(kept, STR("\n"));
    bytes->length = last_line_end == STR_NOT_FOUND ? 0 : last_line_end + 1;
    buffer_append(bytes, mark);
}

static bool fit(struct fitter *fitter, struct error *err)
{
    size_t budget = fitter->options->budget_bytes;
    size_t most = budget == 0 ? SIZE_MAX : budget / SHORTEST_ROW_BYTES + 1;
    if (attempt(fitter, (struct detail){most, WIDE_NAMES, false}, false) ||
        attempt(fitter, (struct detail){most, NARROW_NAMES, false}, false) ||
        fit_rows(fitter, (struct detail){FEW_ROWS, NARROW_NAMES, false}, most) ||
        fit_rows(fitter, (struct detail){1, TERSE_NAMES, true}, most)) {
        return true;
    }
    if (fitter->options->format == OUTPUT_JSON) {
        return error_set(
            err, ERROR_USAGE,
            "--budget %zu is too small for JSON, which cannot be cut; give at least %zu", budget,
            fitter->bytes.length + 2);
    }
    cut_bytes(&fitter->bytes, budget);
    return true;
}

bool report_write(const struct report_options *options,
                  void (*build)(struct report *report, void *context), void *context,
                  struct sink *out, struct error *err)
{
    struct fitter fitter = {options, build, context};
    bool fits = fit(&fitter, err);
    if (fits) {
        buffer_append(&out->pending, buffer_str(&fitter.bytes));
    }
    buffer_deinit(&fitter.bytes);
    return fits;
}

int64_t report_least_weight(const struct report_options *options, int64_t whole)
{
    // A share that is exactly the threshold must not fall below it by rounding.
    double least = ceil(options->threshold * (double)whole * (1 - 1e-12));
    return least >= (double)whole ? whole : (int64_t)least;
}

size_t report_row_cap(const struct report *report, size_t usual)
{
    return SMALLER(report->options->threshold == 0 ? SIZE_MAX : usual, report->detail.max_rows);
}

const char *report_counted(struct report *report, int64_t count, const char *noun,
                           const char *plural)
{
    return document_printf(&report->document, "%" PRId64 " %s%s", count,
                           count == 1 || plural == NULL ? noun : plural,
                           count != 1 && plural == NULL ? "s" : "");
}

struct word_list {
    ARRAY_FIELDS(const char *);
};

static void add_argument(struct word_list *words, struct argument argument)
{
    ARRAY_PUSH(words, argument.name);
    if (argument.value != NULL) {
        ARRAY_PUSH(words, argument.value);
    }
}

void report_next(struct report *report, const char *command, const struct argument *extra,
                 size_t extra_count)
{
    const struct report_options *options = report->options;
    CLEANUP(array_deinit) struct word_list words = {0};
    add_argument(&words, (struct argument){"tracegist", command});
    for (size_t i = 0; i < options->files.count; i++) {
        const char *file = options->files.items[i];
        bool looks_like_option = file[0] == '-' && file[1] != '\0';
        ARRAY_PUSH(&words,
                   looks_like_option ? document_printf(&report->document, "./%s", file) : file);
    }
    for (size_t i = 0; i < options->carried_count; i++) {
        bool is_replaced = false;
        for (size_t j = 0; j < extra_count; j++) {
            is_replaced |= strcmp(options->carried[i].name, extra[j].name) == 0;
        }
        if (!is_replaced) {
            add_argument(&words, options->carried[i]);
        }
    }
    for (size_t i = 0; i < extra_count; i++) {
        add_argument(&words, extra[i]);
    }
    document_next(&report->document, (struct text_list){words.items, words.count});
}
