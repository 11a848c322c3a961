// What a NAME on the command line means.
#pragma once

#include "base/buffer.h"
#include "profile/profile.h"

#define NO_STACK_NAME "[no stack]"
#define SYSTEM_CODE_NAME "[system code]"
#define NO_SYMBOLS_NAME "(no symbols)"

struct name_list {
    ARRAY_FIELDS(struct str);
};

/// Sets `matched[i]` for the names that `pattern` means, and returns how many there are. The first
/// reading that fits any name holds: the whole name, a shortened one, a glob, a substring.
size_t names_match(struct str pattern, const struct name_list *names, bool *matched);

/// True if `shortened`, which has an ellipsis, can stand for `name`.
bool names_fit_shortened(struct str shortened, struct str name);

/// Appends up to `most` of the names that look most like `pattern`, with commas between them.
void names_append_nearest(struct str pattern, const struct name_list *names, size_t most,
                          struct buffer *out);

/// Fails with a usage error which says that `option` matches no `what`, and lists the nearest.
MUST_USE bool names_fail(const char *option, const char *pattern, const char *what,
                         const struct name_list *names, struct error *err);

/// Sets `matched[i]` for each function that `pattern` names, by itself or by its module. Fails as
/// names_fail does when there is none.
MUST_USE bool names_match_functions(const struct profile *profile, const char *option,
                                    const char *pattern, bool *matched, struct error *err);

/// The same for modules alone. A module is also known by its path, and without its extension.
MUST_USE bool names_match_modules(const struct profile *profile, const char *option,
                                  const char *pattern, bool *matched, struct error *err);

/// Appends what reports call a thread, such as "Main Thread 0x2f41a0".
void names_append_thread(const struct profile *profile, uint32_t thread, struct buffer *out);
