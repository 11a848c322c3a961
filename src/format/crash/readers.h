// A reader for each kind of report. Each puts its changes into the namer's patch.
#pragma once

#include "format/crash/namer.h"

/// Reads the text of crash, `sample` and spindump reports from `text`, up to its end or to a line
/// that starts a JSON object, and removes what it read.
void text_report_name(struct str *text, struct namer *namer);
/// Names backtraces that stand, without Binary Images, in the whole of the patch's original.
/// `images` are sorted.
void text_backtrace_name(struct patch *patch, const struct report_images *images,
                         struct namer *namer);
/// Names the editor's document if it is the JSON body of a crash report, or holds diagnostics.
MUST_USE bool json_report_name(struct json_editor *editor, struct namer *namer, struct error *err);
