#include "base/string_table.h"

#include "base/utf8.h"

static bool find(struct string_table *table, struct str text, struct hash_probe *probe,
                 string_id *id)
{
    *probe = hash_index_probe(&table->index, hash_bytes(text.chars, text.length));
    for (uint32_t i = 0; hash_index_next(&table->index, probe, &i);) {
        if (str_equal(table->strings.items[i], text)) {
            id->index = i + 1;
            return true;
        }
    }
    return false;
}

string_id string_table_intern(struct string_table *table, struct str text)
{
    string_id id = {0};
    struct hash_probe probe;
    if (text.length == 0 || find(table, text, &probe, &id)) {
        return id;
    }
    CLEANUP(buffer_deinit) struct buffer repaired = {0};
    if (!utf8_is_valid(text)) {
        utf8_append_valid(&repaired, text);
        text = buffer_str(&repaired);
        if (find(table, text, &probe, &id)) {
            return id;
        }
    }
    hash_index_insert(&table->index, probe, table->strings.count);
    ARRAY_PUSH(&table->strings, (struct str){arena_copy(&table->arena, text), text.length});
    return (string_id){(uint32_t)table->strings.count};
}

void string_table_deinit(struct string_table *table)
{
    array_deinit(&table->strings);
    hash_index_deinit(&table->index);
    arena_deinit(&table->arena);
}
