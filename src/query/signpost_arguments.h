// The arguments of a signpost, which stand in its messages as key=value or key="a value".
#pragma once

#include "query/signposts.h"

/// Removes the next argument from `message`, and puts its value in the place of what `value` held.
bool signpost_take_argument(struct str *message, struct str *key, struct buffer *value);
/// True for "category" and "subsystem", which work as arguments that every signpost has.
bool signpost_key_is_built_in(struct str key);
/// Looks in the begin's message, and then in the end's.
bool signpost_argument(const struct profile *profile, const struct signpost *signpost,
                       struct str key, struct buffer *value);

/// Fails, in the words of `option`, unless a selected signpost has the argument.
MUST_USE bool signposts_check_key(const struct signpost_selection *selection, const char *option,
                                  struct str key, struct error *err);
/// Narrows the list by a condition, "key=value". Fails if nothing meets it.
MUST_USE bool signposts_keep_where(struct signpost_selection *selection, const char *condition,
                                   struct error *err);
