#include "report/binary.h"
#include "command/load.h"
#include "command/options.h"
#include "format/binary/inspect.h"

static const struct option find_option = {"--find", OPTION_TEXT, "UUID",
                                          "List the files that have this UUID or build id."};
static const struct option verify_option = {
    "--verify", OPTION_FLAG, NULL, "Read all of FILE's DWARF, and exit with 3 if it is damaged."};
static const struct option arch_option = {"--arch", OPTION_TEXT, "NAME",
                                          "Only this slice of a fat file."};

static bool run(struct request *request, struct host *host, struct error *err)
{
    struct report_options options = options_report(request, host);
    const char *uuid = request_text(request, &find_option);
    struct inspection inspection = {.architecture = request_text(request, &arch_option),
                                    .symbol_paths = request_texts(request, &symbols_option),
                                    .verify = request_find(request, &verify_option) != NULL};
    CLEANUP(binary_deinit) struct binary binary = {0};
    if (uuid != NULL) {
        if (request->operands.count > 0 || inspection.verify) {
            return error_set(err, ERROR_USAGE,
                             "--find takes no FILE and no --verify; say where to look with "
                             "--symbols PATH");
        }
        return binary_find(uuid, inspection.symbol_paths, &binary, err) &&
               report_write(&options, binary_build_matches, &binary, host->out, err);
    }
    if (request->operands.count == 0) {
        return error_set(err, ERROR_USAGE, "binary takes a FILE or --find UUID, as in: %s",
                         request->command->examples[0]);
    }
    inspection.path = request->operands.items[0];
    if (!binary_inspect(&inspection, &binary, err)) {
        return false;
    }
    if (inspection.verify && binary_problem_count(&binary) > 0) {
        host->status = ERROR_INPUT;
    }
    return report_write(&options, inspection.verify ? binary_build_verdict : binary_build_contents,
                        &binary, host->out, err);
}

static const struct option_group binary_options = {
    "What to do", (const struct option *const[]){&find_option, &verify_option, &arch_option,
                                                 &symbols_option, NULL}};

const struct command binary_command = {
    .name = "binary",
    .operands = "[FILE]",
    .most_operands = 1,
    .purpose = "What is in this binary, where is its dSYM, and is it sound?",
    .details = "FILE is a Mach-O or ELF file, an app or a dSYM. Shows each architecture's header, "
               "UUID, load commands, segments, sections, libraries and binding, and where its "
               "debug information is.",
    .examples =
        (const char *const[]){"tracegist binary MyApp.app",
                              "tracegist binary --find A8A78540-B3D9-3B69-BBA2-E8766DBF3194 "
                              "--symbols Archives",
                              "tracegist binary --verify MyApp.app.dSYM", NULL},
    .groups = (const struct option_group *const[]){&binary_options, &output_options, NULL},
    .run = run,
};
