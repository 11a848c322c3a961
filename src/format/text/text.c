#include "format/text/text.h"

#include <inttypes.h>
#include <stdio.h>

#include "codec/lines.h"

bool text_read_lines(struct source *source, text_line_reader *read_line, void *context,
                     bool *is_cut_off, struct error *err)
{
    CLEANUP(line_reader_deinit) struct line_reader reader = {.stream = source->stream};
    while (line_reader_next(&reader, err)) {
        if (reader.is_done || (reader.is_unended && stream_was_cut_off(source->stream))) {
            *is_cut_off = stream_was_cut_off(source->stream);
            return true;
        }
        struct str line = reader.line;
        // Files that were joined with `cat` keep their byte order marks.
        str_take_prefix(&line, "\xEF\xBB\xBF");
        while (line.length > 0 && char_is_space(line.chars[line.length - 1])) {
            line.length--;
        }
        if (line.length > 0 && !read_line(context, line, err)) {
            *is_cut_off = reader.is_unended && reader.number > 1;
            return *is_cut_off || error_wrap(err, "line %" PRIu64, reader.number);
        }
    }
    return false;
}

void text_warn_truncated(struct profile *profile, size_t first_table, const char *entries)
{
    size_t count = 0;
    for (size_t i = first_table; i < profile->tables.count; i++) {
        count += profile->tables.items[i].samples.count;
    }
    char kept[64];
    snprintf(kept, sizeof kept, "its first %zu %s", count, entries);
    import_warn_truncated(profile, kept);
}

bool text_add_table(struct profile *profile, const char *name, enum unit unit, uint32_t *table,
                    struct error *err)
{
    uint32_t run = 0;
    if (!profile_add_run(profile, 1, &run, err) ||
        !profile_add_table(profile, run, str_from(name), table, err)) {
        return false;
    }
    profile->tables.items[*table].has_stacks = true;
    profile->tables.items[*table].unit = unit;
    return true;
}

thread_id text_unknown_thread(struct profile *profile)
{
    process_id process = profile_intern_process(profile, UNKNOWN, STR(""));
    return profile_intern_thread(profile, (struct thread){.process = process});
}

bool text_check_depth(size_t depth, struct error *err)
{
    return depth <= STACK_MAX_DEPTH ||
           error_set(err, ERROR_INPUT,
                     "a stack is deeper than the limit of %d frames; record with a smaller depth",
                     STACK_MAX_DEPTH);
}

frame_id *frame_cache_slot(struct frame_cache *cache, struct str text)
{
    size_t index = string_table_intern(&cache->texts, text).index;
    if (index >= cache->frames.count) {
        ARRAY_EXTEND(&cache->frames, index + 1);
    }
    return &cache->frames.items[index];
}

void frame_cache_deinit(struct frame_cache *cache)
{
    string_table_deinit(&cache->texts);
    array_deinit(&cache->frames);
}
