// The page's functions and threads, and which functions the options name.
#include <inttypes.h>

#include "export/page/data.h"
#include "query/names.h"

/// The page's `flags` of a function.
enum { IS_SYSTEM = 1, IS_UNNAMED = 2, IS_UNRESOLVED = 4 };

/// A NAME means a function before it means a module, even one that has no sample here. The page
/// must know of such a function to suggest a command that gives its own figures.
static void add_namesakes_of_modules(struct page_data *data)
{
    const struct profile *profile = data->profile;
    CLEANUP(memory_release)
    bool *is_module = memory_allocate(string_table_size(&profile->strings), sizeof(bool));
    for (size_t i = 1; i < profile->functions.count; i++) {
        is_module[profile->functions.items[i].module.index] = true;
    }
    for (size_t i = 1; i < profile->functions.count; i++) {
        if (is_module[profile->functions.items[i].name.index]) {
            key_table_intern(&data->functions, i);
        }
    }
}

static void write_functions(struct page_data *data)
{
    CLEANUP(key_table_deinit) struct key_table modules = {0};
    data_key(data, "functions");
    data_open(data, '[');
    for (size_t i = 0; i < data->functions.keys.count; i++) {
        uint32_t index = key_low(&data->functions, i);
        const struct function *function = &data->profile->functions.items[index];
        bool is_unresolved = str_is(profile_str(data->profile, function->name), UNRESOLVED_NAME);
        data_open(data, '[');
        data_string(data, function->name);
        data_number(data, key_table_intern(&modules, function->module.index));
        data_number(data, (data->is_system[index] ? IS_SYSTEM : 0) |
                              (function->is_unnamed ? IS_UNNAMED : 0) |
                              (is_unresolved ? IS_UNRESOLVED : 0));
        data_close(data, ']');
    }
    data_close(data, ']');
    data_key(data, "modules");
    data_open(data, '[');
    for (size_t i = 0; i < modules.keys.count; i++) {
        data_string(data, (string_id){key_low(&modules, i)});
    }
    data_close(data, ']');
}

/// Function 0 stands for the samples without a stack.
static bool write_rule(struct page_data *data, const char *option, const char *pattern,
                       struct error *err)
{
    CLEANUP(memory_release) bool *matched = memory_allocate(data->profile->functions.count, 1);
    matched[0] = strcmp(pattern, NO_STACK_NAME) == 0;
    if (!matched[0] && !names_match_functions(data->profile, option, pattern, matched, err)) {
        return false;
    }
    data_open(data, '{');
    data_key(data, "option");
    data_text(data, str_from(option));
    data_key(data, "name");
    data_text(data, str_from(pattern));
    data_key(data, "functions");
    data_open(data, '[');
    for (size_t i = 0; i < data->functions.keys.count; i++) {
        if (matched[key_low(&data->functions, i)]) {
            data_number(data, (int64_t)i);
        }
    }
    data_close(data, ']');
    data_close(data, '}');
    return true;
}

bool data_add_functions(struct page_data *data, struct error *err)
{
    add_namesakes_of_modules(data);
    write_functions(data);
    const struct query *query = data->page->query;
    const struct {
        const char *option;
        struct text_list patterns;
    } rules[] = {{"--focus", query->focus},
                 {"--ignore", query->ignore},
                 {"--charge-to-callers", query->charge_to_callers}};
    data_key(data, "rules");
    data_open(data, '[');
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        for (size_t j = 0; j < rules[i].patterns.count; j++) {
            if (!write_rule(data, rules[i].option, rules[i].patterns.items[j], err)) {
                return false;
            }
        }
    }
    data_close(data, ']');
    return true;
}

void data_add_threads(struct page_data *data)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    data_key(data, "threads");
    data_open(data, '[');
    for (size_t i = 0; i < data->threads.keys.count; i++) {
        uint32_t index = key_low(&data->threads, i);
        const struct thread *thread = &data->profile->threads.items[index];
        data_open(data, '{');
        text.length = 0;
        names_append_thread(data->profile, index, &text);
        data_key(data, "title");
        data_text(data, buffer_str(&text));
        text.length = 0;
        if (thread->has_tid) {
            buffer_printf(&text, "0x%" PRIx64, thread->tid);
        }
        data_key(data, "tid");
        data_text(data, buffer_str(&text));
        data_key(data, "isMain");
        data_flag(data, thread->is_main);
        data_key(data, "process");
        data_number(data, thread->process.index);
        data_key(data, "processName");
        data_string(data, profile_process_of(data->profile, index)->name);
        data_close(data, '}');
    }
    data_close(data, ']');
}
