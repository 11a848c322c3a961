#include "report/diff.h"
#include "command/options.h"
#include "command/sides.h"
#include "command/turns.h"
#include "export/diff_flame.h"
#include "os/file.h"

enum { DEFAULT_RUNS = 10, DEFAULT_MARGIN_PERCENT = 10, OUTPUT_SVG = OUTPUT_MARKDOWN + 1 };

static const char *const formats[] = {[OUTPUT_TEXT] = "text",
                                      [OUTPUT_JSON] = "json",
                                      [OUTPUT_MARKDOWN] = "markdown",
                                      [OUTPUT_SVG] = "svg",
                                      NULL};

static const struct option vs_option = {"--vs", OPTION_PATH, "FILE",
                                        "The runs after the change start here.", .repeats = true};
static const struct option exec_option = {"--exec", OPTION_FLAG, NULL,
                                          "The two operands are commands: record them in turns.",
                                          .has_effects = true};
static const struct option runs_option = {
    "--runs", OPTION_INTEGER, "N", "Runs of each command (10).", .least = 1, .has_effects = true};
static const struct option diff_format_option = {
    "--format", OPTION_CHOICE, "FORMAT",
    "text (the default), json, markdown, or svg for a flame graph.", .choices = formats};
static const struct option diff_output_option = {
    "--output",
    OPTION_PATH,
    "PATH",
    "Write to this file. With --exec, unless the format is svg: keep the recordings in this "
    "folder.",
    "-o",
    .has_effects = true};

static const struct option_group diff_options = {
    "Comparing", (const struct option *const[]){&vs_option, &exec_option, &runs_option,
                                                &margin_option, &threshold_option, NULL}};
static const struct option_group diff_output_options = {
    "Output", (const struct option *const[]){&diff_format_option, &json_option, &budget_option,
                                             &diff_output_option, NULL}};

struct diff {
    struct text_list files[SIDE_COUNT];
    struct turns turns;
    struct loaded_sides loaded;
    struct comparison comparison;
    struct sink file_sink;
    struct file_writer writer;
};

static void diff_deinit(struct diff *diff)
{
    comparison_deinit(&diff->comparison);
    sides_deinit(&diff->loaded);
    turns_deinit(&diff->turns);
    sink_deinit(&diff->file_sink);
    file_writer_deinit(&diff->writer);
}

/// The side after the change is the values of --vs, and the operands that follow the first.
static bool split_files(struct diff *diff, struct request *request, struct error *err)
{
    struct text_list operands = request_operands(request);
    const char **after =
        arena_allocate(&request->arena, operands.count + request->settings.count, sizeof(char *));
    size_t count = 0;
    size_t split = SIZE_MAX;
    for (size_t i = 0; i < request->settings.count; i++) {
        if (request->settings.items[i].option == &vs_option) {
            split = SMALLER(split, request->settings.items[i].operands_before);
            after[count++] = request->settings.items[i].text;
        }
    }
    // Where every --vs comes first, the operands can only be the side before.
    split = split == 0 ? operands.count : split == SIZE_MAX && operands.count == 2 ? 1 : split;
    for (size_t i = split; i < operands.count; i++) {
        after[count++] = operands.items[i];
    }
    diff->files[BEFORE] = (struct text_list){operands.items, split};
    diff->files[AFTER] = (struct text_list){after, count};
    if (request_find(request, &runs_option) != NULL) {
        return error_set(err, ERROR_USAGE,
                         "--runs goes with --exec; files count as the runs they hold");
    }
    return count > 0 || error_set(err, ERROR_USAGE,
                                  "diff takes two files, or several with --vs between the sides: "
                                  "tracegist diff a1 a2 --vs b1 b2");
}

static bool record_commands(struct diff *diff, struct request *request, const char *folder,
                            struct host *host, struct error *err)
{
    if (request->operands.count != SIDE_COUNT || request_find(request, &vs_option) != NULL) {
        return error_set(err, ERROR_USAGE,
                         "--exec takes two commands, each in quotes: tracegist diff --exec './old "
                         "data' './new data'");
    }
    if (!turns_record(&diff->turns, request->operands.items,
                      request_number(request, &runs_option, DEFAULT_RUNS), folder, host->progress,
                      err)) {
        return false;
    }
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        diff->files[side] =
            (struct text_list){diff->turns.files[side].items, diff->turns.files[side].count};
    }
    return true;
}

static bool open_output(struct diff *diff, const char *path, struct error *err)
{
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < diff->files[side].count; i++) {
            if (file_is_same(path, diff->files[side].items[i])) {
                return error_set(err, ERROR_USAGE,
                                 "-o %s would replace an input; choose another name", path);
            }
        }
    }
    diff->file_sink = (struct sink){.write = file_writer_write, .context = &diff->writer};
    return file_writer_init(&diff->writer, path, err);
}

static bool run(struct request *request, struct host *host, struct error *err)
{
    CLEANUP(diff_deinit) struct diff diff = {0};
    struct report_options options = options_report(request, host);
    int64_t format = request_number(request, &diff_format_option, options.format);
    bool executes = request_find(request, &exec_option) != NULL;
    const char *path = request_text(request, &diff_output_option);
    bool writes_file = path != NULL && (!executes || format == OUTPUT_SVG);
    struct change_rules rules = {executes, options.threshold,
                                 sides_margin(request, DEFAULT_MARGIN_PERCENT)};
    if (!(executes ? record_commands(&diff, request, writes_file ? NULL : path, host, err)
                   : split_files(&diff, request, err)) ||
        (writes_file && !open_output(&diff, path, err)) ||
        !sides_load(&diff.loaded, request, diff.files, host, err) ||
        !comparison_init(&diff.comparison, diff.loaded.sides, rules, err)) {
        return false;
    }
    struct sink *out = writes_file ? &diff.file_sink : host->out;
    options.colour &= !writes_file;
    options.format = format == OUTPUT_SVG ? OUTPUT_TEXT : (enum output_format)format;
    options.files = diff.turns.is_temporary ? (struct text_list){0} : diff.files[AFTER];
    for (size_t i = 0; format == OUTPUT_SVG && i < diff.comparison.warnings.all.count; i++) {
        host->warn(host->context, &diff.comparison.warnings.all.items[i]);
    }
    if (!(format == OUTPUT_SVG ? diff_flame_write(&diff.comparison, out, err)
                               : diff_write(&diff.comparison, &options, out, err))) {
        return false;
    }
    sink_flush(&diff.file_sink);
    return !writes_file || file_writer_commit(&diff.writer, err);
}

const struct command diff_command = {
    .name = "diff",
    .operands = "BEFORE AFTER | BEFORE... --vs AFTER... | --exec CMD_A CMD_B",
    .least_operands = 1,
    .purpose = "What changed, and is it more than noise?",
    .details = "Compares absolute weights per function, signpost, wait and allocation. Several "
               "runs a side give 95% "
               "intervals; with one, the margin is 10%. Commands are split into words as a shell "
               "would, but no shell "
               "runs. The status is 0 whatever the verdict.",
    .examples =
        (const char *const[]){"tracegist diff --exec './old input.json' './new input.json'",
                              "tracegist diff before.trace after.trace",
                              "tracegist diff old-*.xml --vs new-*.xml --format svg -o diff.svg",
                              NULL},
    .groups =
        (const struct option_group *const[]){&diff_options, &selection_options, &rewrite_options,
                                             &load_options, &diff_output_options, NULL},
    .run = run,
};
