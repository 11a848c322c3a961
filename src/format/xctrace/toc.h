// The table of contents of a trace: how each run was recorded, and which tables it has.
#pragma once

#include "codec/xml.h"
#include "profile/builder.h"

/// Reads the <trace-toc> that has just started. The device's name and id, the target's arguments
/// and its environment are never stored.
MUST_USE bool toc_read(struct xml_reader *xml, struct profile *profile, struct error *err);
