// From the JSON arguments of a tool to a request. No file is touched.
#pragma once

#include "codec/json.h"
#include "mcp/tools.h"

/// `arguments` is an object or NULL, and must outlive `request`, which starts zeroed.
MUST_USE bool tool_read_arguments(const struct tool *tool, struct json_object *arguments,
                                  bool allows_effects, struct request *request, struct error *err);
