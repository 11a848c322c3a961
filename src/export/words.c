#include "export/words.h"

struct str export_title(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    string_id process = profile->processes.items[selection->heaviest_process.index].name;
    const char *file = profile_file_of(profile, selection->parts.items[0].table->run);
    return process.index != 0 ? profile_str(profile, process) : str_base_name(str_from(file));
}

void export_append_number(struct buffer *out, uint64_t number)
{
    char digits[sizeof "18446744073709551615"];
    size_t start = sizeof digits;
    do {
        digits[--start] = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    buffer_append(out, (struct str){digits + start, sizeof digits - start});
}
