// The frames of a stack, which are most of a large export.
#pragma once

#include "codec/xml.h"
#include "format/xctrace/backlog.h"

/// What a <frame> element says.
struct frame_parts {
    string_id name;
    struct frame frame; // Without its function.
};

/// Takes the decoded attributes `name` and `addr`. Either may be empty.
struct frame_parts frames_start(struct profile *profile, struct str name, struct str address);
struct cell frames_finish(struct profile *profile, struct frame_parts parts);

/// Adds the frames that come next to the backlog's `open_frames`, as long as they are written in
/// the usual way. The tokenizer reads any others.
void frames_read_usual(struct backlog *backlog, struct xml_reader *xml);
