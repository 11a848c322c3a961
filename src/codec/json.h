// Reading JSON, through json-c. Every accessor takes NULL and values of another type, and then
// gives nothing, so a path through a document needs one check at its end.
#pragma once

#include "base/error.h"
#include "base/str.h"

/// A MetricKit call tree nests two levels for each frame.
enum { JSON_MAX_DEPTH = 10000, JSON_MAX_BYTES = 64 * 1024 * 1024 };

struct json_object;

/// A zeroed document is empty. It can be parsed into many times.
struct json_document {
    struct json_object *root;
    struct json_tokener *tokener;
};

struct json_member {
    const char *key;
    struct json_object *value;
    const void *position; // Private.
};

/// Replaces the document with the object or array that starts `text`, and sets `*end` to the offset
/// after it or, on failure, to that of the fault. The error gives only the cause.
MUST_USE bool json_parse(struct json_document *document, struct str text, size_t *end,
                         struct error *err);
void json_document_deinit(struct json_document *document);

bool json_is_object(const struct json_object *value);
bool json_is_array(const struct json_object *value);
struct json_object *json_get(const struct json_object *object, const char *key);
/// Steps through an object, starting from a zeroed `member`.
bool json_next_member(const struct json_object *object, struct json_member *member);
size_t json_count(const struct json_object *array);
struct json_object *json_at(const struct json_object *array, size_t index);
/// A string, or a number as it was written. It ends in NUL.
struct str json_text(struct json_object *value);
/// False unless the value is a whole number from 0 up.
MUST_USE bool json_unsigned(const struct json_object *value, uint64_t *number);
/// The same for a member, which may also be a string of digits, as warehouses export integers.
MUST_USE bool json_get_unsigned(const struct json_object *object, const char *key,
                                uint64_t *number);
/// False unless the value is a number.
MUST_USE bool json_real(const struct json_object *value, double *number);
bool json_is_true(const struct json_object *value);

/// True for a line that people leave around JSON: a Markdown fence or a comment.
bool json_is_wrapping(struct str line);
