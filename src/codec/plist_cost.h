// libplist copies an object for each reference to it, and recurses as deep as the file nests, so a
// hundred bytes can cost gigabytes. This measures a binary property list before libplist sees it.
#pragma once

#include "base/attributes.h"
#include "base/error.h"
#include "base/str.h"

/// Fails if `bytes` are no whole binary property list, or one that would be too costly to parse.
MUST_USE bool plist_cost_check(struct str bytes, struct error *err);
