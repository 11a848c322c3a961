#include "report/doctor.h"
#include "command/options.h"
#include "record/examine.h"

static bool run(struct request *request, struct host *host, struct error *err)
{
    if (request->operands.count > 0) {
        return error_set(err, ERROR_USAGE, "doctor takes only options, as in: %s",
                         request->command->examples[1]);
    }
    struct report_options options = options_report(request, host);
    CLEANUP(checkup_deinit) struct checkup checkup = {0};
    examine_machine(&checkup);
    return report_write(&options, doctor_build, &checkup, host->out, err);
}

const struct command doctor_command = {
    .name = "doctor",
    .operands = "",
    .purpose = "What works on this machine, and how to mend the rest.",
    .details = "Tries the samplers, xctrace and the other things that recording needs, and changes "
               "nothing. The exit status is 0 whatever it finds.",
    .examples = (const char *const[]){"tracegist doctor", "tracegist doctor --json", NULL},
    .groups = (const struct option_group *const[]){&output_options, NULL},
    .run = run,
};
