// Changing members of JSON objects in the text that they came from. Writing a parsed document out
// again would change its spacing, escapes and numbers.
#pragma once

#include "codec/json.h"
#include "codec/patch.h"

/// Where a member lies in the text.
struct member_place {
    uint32_t previous; // One more than the index of the object's member before it; else 0.
    struct str key;    // Without its quotes.
    struct str value;
};

struct object_place {
    const char *start;
    uint32_t last; // One more than the index of its last member; else 0.
};

/// Set `patch`, which is borrowed, and zero the rest.
struct json_editor {
    struct patch *patch;
    struct json_document document; // Each object has one more member, which only this file reads.
    ARRAY(struct object_place) objects;
    ARRAY(struct member_place) members;
    struct buffer scratch;
};

/// Removes the object or array that starts `text`, a part of the patch's original, and parses it
/// into `document`. The error names the line.
MUST_USE bool json_editor_take(struct json_editor *editor, struct str *text, struct error *err);
void json_editor_deinit(struct json_editor *editor);

/// Replaces a member, or adds it in the style of the last. `value` is JSON, and `object` has
/// members.
void json_editor_set(struct json_editor *editor, const struct json_object *object, const char *key,
                     struct str value);
/// Puts `item`, which is JSON, before `object` in its array.
void json_editor_insert_before(struct json_editor *editor, const struct json_object *object,
                               struct str item);
/// Appends `text` as a JSON string, in valid UTF-8 and with control characters escaped.
void json_editor_quote(struct buffer *out, struct str text);
