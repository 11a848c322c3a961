// The tables of an export: its nodes, their schemas and their rows.
#pragma once

#include "codec/xml.h"
#include "format/importer.h"

/// Reads the <trace-query-result> that has just started. A row that is cut off is dropped.
MUST_USE bool nodes_read(struct xml_reader *xml, const struct import_options *options,
                         struct profile *profile, struct error *err);
