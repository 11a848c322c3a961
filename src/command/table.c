#include "command/command.h"
#include "query/names.h"

extern const struct command allocs_command;
extern const struct command atos_command;
extern const struct command binary_command;
extern const struct command check_command;
extern const struct command demangle_command;
extern const struct command diff_command;
extern const struct command doctor_command;
extern const struct command export_command;
extern const struct command gauges_command;
extern const struct command info_command;
extern const struct command lines_command;
extern const struct command mcp_command;
extern const struct command measure_command;
extern const struct command metrics_command;
extern const struct command record_command;
extern const struct command signposts_command;
extern const struct command summary_command;
extern const struct command symbolicate_command;
extern const struct command threads_command;
extern const struct command timeline_command;
extern const struct command tree_command;
extern const struct command view_command;
extern const struct command vmmap_command;

const struct command *const commands[] = {
    &summary_command,     &tree_command,      &lines_command,   &threads_command,
    &timeline_command,    &signposts_command, &allocs_command,  &metrics_command,
    &info_command,        &diff_command,      &measure_command, &check_command,
    &record_command,      &gauges_command,    &view_command,    &export_command,
    &symbolicate_command, &atos_command,      &binary_command,  &vmmap_command,
    &demangle_command,    &mcp_command,       &doctor_command,  NULL,
};

const struct command *command_find(const char *name, struct error *err)
{
    CLEANUP(array_deinit) struct name_list names = {0};
    for (const struct command *const *command = commands; *command != NULL; command++) {
        if (strcmp((*command)->name, name) == 0) {
            return *command;
        }
        ARRAY_PUSH(&names, str_from((*command)->name));
    }
    CLEANUP(buffer_deinit) struct buffer nearest = {0};
    names_append_nearest(str_from(name), &names, 1, &nearest);
    error_format(err, ERROR_USAGE,
                 "there is no command %s; the nearest is %s, and `tracegist --help` lists them all",
                 name, buffer_text(&nearest));
    return NULL;
}

const struct option *command_find_option(const struct command *command, struct str name,
                                         struct error *err)
{
    CLEANUP(array_deinit) struct name_list names = {0};
    for (const struct option_group *const *group = command->groups; *group != NULL; group++) {
        for (const struct option *const *option = (*group)->options; *option != NULL; option++) {
            if (str_is(name, (*option)->name) ||
                ((*option)->short_name != NULL && str_is(name, (*option)->short_name))) {
                return *option;
            }
            ARRAY_PUSH(&names, str_from((*option)->name));
        }
    }
    ARRAY_PUSH(&names, STR("--help"));
    CLEANUP(buffer_deinit) struct buffer nearest = {0};
    names_append_nearest(name, &names, 1, &nearest);
    error_format(
        err, ERROR_USAGE,
        "%s has no option %.*s; the nearest is %s, and `tracegist %s --help` lists them all",
        command->name, STR_ARGS(name), buffer_text(&nearest), command->name);
    return NULL;
}
