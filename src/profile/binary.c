#include "profile/binary.h"

#include "base/utf8.h"

const char *binary_text(struct binary *binary, struct str text)
{
    enum { LONGEST = 16 * 1024 };
    CLEANUP(buffer_deinit) struct buffer valid = {0};
    utf8_append_valid(&valid, str_head(text, LONGEST));
    buffer_append_text(&valid, text.length > LONGEST ? "..." : "");
    return arena_copy(&binary->arena, buffer_str(&valid));
}

void binary_deinit(struct binary *binary)
{
    for (size_t i = 0; i < binary->slices.count; i++) {
        struct binary_slice *slice = &binary->slices.items[i];
        array_deinit(&slice->flags);
        array_deinit(&slice->run_paths);
        array_deinit(&slice->object_files);
        array_deinit(&slice->commands);
        array_deinit(&slice->segments);
        array_deinit(&slice->sections);
        array_deinit(&slice->libraries);
        array_deinit(&slice->imports);
        array_deinit(&slice->census.problems);
    }
    array_deinit(&binary->slices);
    array_deinit(&binary->matches);
    warning_list_deinit(&binary->warnings);
    arena_deinit(&binary->arena);
}
