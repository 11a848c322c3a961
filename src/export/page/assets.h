// The files of viewer/, which cmake/embed_viewer.cmake turns into C.
#pragma once

#include "base/str.h"

extern const struct str page_markup;
extern const struct str page_style;
extern const struct str page_script;
/// SHA-256 digests, by which the Content-Security-Policy allows these two and nothing else.
extern const struct str page_style_digest;
extern const struct str page_script_digest;
