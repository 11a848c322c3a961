#include "report/naming.h"

#include "demangle/shorten.h"
#include "query/names.h"

/// Each shortened name is held against every function. Past this much work, names stay whole.
#define MOST_COMPARISONS ((size_t)5 * 1000 * 1000)

enum { MOST_CALLEES = 3, CALLEE_WIDTH = 48 };
/// Hidden callees are mentioned from this share of their caller's self weight.
#define NOTABLE_SHARE 0.1

void naming_deinit(struct naming *naming)
{
    key_table_deinit(&naming->known);
    array_deinit(&naming->shortened);
}

/// Returns another function's name that `shortened` could stand for, or an empty one.
static struct str find_rival(struct naming *naming, struct str name, struct str shortened)
{
    const struct profile *profile = naming->profile;
    naming->comparisons += profile->functions.count;
    for (size_t i = 1; i < profile->functions.count; i++) {
        struct str other = profile_str(profile, profile->functions.items[i].name);
        if (other.length >= shortened.length / 2 && other.length > 0 &&
            (other.chars[0] == name.chars[0]) && names_fit_shortened(shortened, other) &&
            !str_equal(other, name)) {
            return other;
        }
    }
    return STR("");
}

static size_t common_length(struct str a, struct str b)
{
    size_t length = 0;
    while (length < a.length && length < b.length && a.chars[length] == b.chars[length]) {
        length++;
    }
    return length;
}

static bool shorten_uniquely(struct naming *naming, struct str name, struct buffer *out)
{
    for (size_t width = naming->report->detail.name_width;
         width < name.length && naming->comparisons < MOST_COMPARISONS; width += width / 2) {
        out->length = 0;
        shorten(name, width, out);
        struct str rival = find_rival(naming, name, buffer_str(out));
        if (rival.length == 0) {
            return true;
        }
        out->length = 0;
        shorten_around(name, width, common_length(name, rival), out);
        if (find_rival(naming, name, buffer_str(out)).length == 0) {
            return true;
        }
    }
    return false;
}

const char *naming_shorten(struct naming *naming, const char *name)
{
    struct str whole = str_from(name);
    if (whole.length <= naming->report->detail.name_width ||
        naming->report->options->format == OUTPUT_JSON) {
        return name;
    }
    uint32_t number = key_table_intern(&naming->known, (uintptr_t)name);
    if (number == naming->shortened.count) {
        CLEANUP(buffer_deinit) struct buffer text = {0};
        const char *shortened = shorten_uniquely(naming, whole, &text)
                                    ? arena_copy(&naming->report->document.arena, buffer_str(&text))
                                    : name;
        ARRAY_PUSH(&naming->shortened, shortened);
    }
    return naming->shortened.items[number];
}

struct value naming_value(struct naming *naming, const char *name)
{
    return value_shown_as(value_text(name), naming_shorten(naming, name));
}

const char *naming_argument(struct naming *naming, const struct label *label)
{
    return naming_shorten(naming, label->full_name);
}

struct value naming_callees(struct naming *naming, const struct site *sites, size_t count,
                            int64_t whole)
{
    CLEANUP(buffer_deinit) struct buffer names = {0};
    double share = 0;
    size_t named = 0;
    for (size_t i = 0; i < count && named < MOST_CALLEES; i++) {
        double its_share = (double)sites[i].tally.weight / (double)LARGER(whole, 1);
        if (sites[i].callee.index == 0 || its_share < NOTABLE_SHARE) {
            continue;
        }
        const char *name = naming_shorten(naming, site_callee_name(naming->profile, &sites[i]));
        if (named > 0 && names.length + strlen(name) > CALLEE_WIDTH) {
            break;
        }
        buffer_separate(&names, ", ");
        buffer_append_text(&names, name);
        share += its_share;
        named++;
    }
    return value_text(named == 0 ? NULL
                                 : document_printf(&naming->report->document, "%.0f%% in %s",
                                                   100 * share, buffer_text(&names)));
}
