#include "mcp/tools.h"

#include "command/options.h"
#include "render/writers.h"

enum { BUDGET = 4096, CRASH_REPORT_BUDGET = 16384 };

static const struct tool tools[] = {
    {"summary",
     "Start here. files make one profile: .trace, xctrace XML, .tgist, pprof, folded... Arguments "
     "described here also work in the other reports; one that names things also takes a list.",
     BUDGET},
    {"tree", NULL, BUDGET},
    {"lines", NULL, BUDGET},
    {"threads", NULL, BUDGET},
    {"timeline", NULL, BUDGET},
    {"signposts", NULL, BUDGET},
    {"allocs", NULL, BUDGET},
    {"metrics", NULL, BUDGET},
    {"info", NULL, BUDGET},
    {"diff", "files is before and vs is after, or give two files.", BUDGET},
    {"check", NULL, BUDGET},
    {"symbolicate", NULL, CRASH_REPORT_BUDGET},
    {"record", "command is its argv.", BUDGET, .runs_program = true},
};

/// The list is paid for in a model's context, so an option is described only by the first tool that
/// has it. Later tools name these again, and take the others without naming them.
static const char *const named_again[] = {
    "--threshold", "--depth",   "--metric", "--process", "--thread",
    "--start",     "--end",     "--during", "--focus",   "--show-system",
    "--by-thread", "--symbols", "--budget", "--margin",  NULL};
/// These only say the default, or what another option says.
static const char *const never_named[] = {"--hide-system", "--json", NULL};

static bool is_among(const char *const *names, const char *name)
{
    for (; *names != NULL && strcmp(*names, name) != 0; names++) {
    }
    return *names != NULL;
}

const struct command *tool_command(const struct tool *tool)
{
    struct error ignored = {0};
    return command_find(tool->name, &ignored);
}

static bool is_offered(const struct tool *tool, bool allows_effects)
{
    return (allows_effects || !tool->runs_program) && tool_command(tool) != NULL;
}

const struct tool *tool_find(struct str name, bool allows_effects)
{
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        if (str_is(name, tools[i].name) && is_offered(&tools[i], allows_effects)) {
            return &tools[i];
        }
    }
    return NULL;
}

const char *tool_operands_name(const struct tool *tool)
{
    return tool->runs_program ? "command" : "files";
}

void tool_append_argument_name(struct buffer *out, const struct option *option)
{
    for (const char *c = option->name + 2; *c != '\0'; c++) {
        buffer_append_char(out, (char)(*c == '-' ? '_' : *c));
    }
}

/// Says whether the option is new to the set.
static bool add_option(struct option_set *set, const struct option *option)
{
    for (size_t i = 0; i < set->count; i++) {
        if (set->items[i] == option) {
            return false;
        }
    }
    ARRAY_PUSH(set, option); // NOLINT(bugprone-sizeof-expression): an array of pointers
    return true;
}

void tool_list_options(const struct tool *tool, struct option_set *options)
{
    for (const struct option_group *const *group = tool_command(tool)->groups; *group != NULL;
         group++) {
        for (const struct option *const *option = (*group)->options; *option != NULL; option++) {
            add_option(options, *option);
        }
    }
    add_option(options, &budget_option);
}

#define LIST_OF_TEXTS "\"type\":\"array\",\"items\":{\"type\":\"string\"}"

static void write_type(const struct option *option, struct buffer *out)
{
    // The filters that all reports share are seldom repeated, and a list costs twice the bytes.
    bool is_list = option->repeats && (option->kind == OPTION_PATH || !option->is_carried);
    const char *type = option->kind == OPTION_FLAG      ? "boolean"
                       : option->kind == OPTION_INTEGER ? "integer"
                       : option->kind == OPTION_PERCENT ? "number"
                                                        : "string";
    buffer_printf(out, is_list ? LIST_OF_TEXTS : "\"type\":\"%s\"", type);
}

static void write_description(const struct option *option, struct buffer *out)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    bool shows_forms = option->value_name != NULL && strpbrk(option->value_name, "|[=") != NULL;
    buffer_printf(&text, "%s%s%s", shows_forms ? option->value_name : "", shows_forms ? ": " : "",
                  option->help);
    buffer_append_text(out, ",\"description\":");
    json_append_string(out, buffer_str(&text));
}

static bool is_named(const struct option *option, bool is_first)
{
    return !is_among(never_named, option->name) &&
           (is_first || is_among(named_again, option->name));
}

static void write_tool(const struct tool *tool, bool allows_effects, struct option_set *described,
                       struct buffer *out)
{
    const struct command *command = tool_command(tool);
    CLEANUP(buffer_deinit) struct buffer description = {0};
    buffer_printf(&description, "%s%s%s", command->purpose, tool->hint == NULL ? "" : " ",
                  tool->hint == NULL ? "" : tool->hint);
    buffer_printf(out, "{\"name\":\"%s\",\"description\":", tool->name);
    json_append_string(out, buffer_str(&description));
    buffer_printf(out, ",\"inputSchema\":{\"type\":\"object\",\"properties\":{\"%s\":{%s}",
                  tool_operands_name(tool), LIST_OF_TEXTS);
    CLEANUP(array_deinit) struct option_set options = {0};
    tool_list_options(tool, &options);
    for (size_t i = 0; i < options.count; i++) {
        const struct option *option = options.items[i];
        // Several commands have a --format of their own, for forms that a model has no use for.
        bool is_format = strcmp(option->name, format_option.name) == 0;
        bool is_first = add_option(described, is_format ? &format_option : option);
        if ((allows_effects || !option->has_effects) && is_named(option, is_first)) {
            buffer_append_text(out, ",\"");
            tool_append_argument_name(out, option);
            buffer_append_text(out, "\":{");
            write_type(option, out);
            if (is_first) {
                write_description(option, out);
            }
            buffer_append_char(out, '}');
        }
    }
    buffer_append_text(out, tool->runs_program ? "}}" : "},\"required\":[\"files\"]}");
    buffer_append_text(out, allows_effects ? "}" : ",\"annotations\":{\"readOnlyHint\":true}}");
}

void tools_write_list(bool allows_effects, struct buffer *out)
{
    CLEANUP(array_deinit) struct option_set described = {0};
    buffer_append_char(out, '[');
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        if (is_offered(&tools[i], allows_effects)) {
            buffer_append_text(out, i == 0 ? "" : ",");
            write_tool(&tools[i], allows_effects, &described, out);
        }
    }
    buffer_append_char(out, ']');
}
