// What a Swift name is read into. Back-references share nodes, so a node never changes once it is
// on the parser's stack.
#pragma once

#include "base/buffer.h"

/// Where a node may be used.
enum swift_kind {
    // Pieces that wait for the operator that takes them.
    SWIFT_PIECE,
    SWIFT_EMPTY_LIST,
    SWIFT_SEPARATOR,
    SWIFT_VARIADIC,
    SWIFT_ATTRIBUTE, // Of a function type.
    SWIFT_FILE,      // Tells private declarations apart.
    SWIFT_PARAMETER, // A generic one that a signature marks, as a pack or a value.
    SWIFT_REQUIREMENT,
    SWIFT_SIGNATURE,
    SWIFT_CONFORMANCE_REFERENCE,
    SWIFT_RETROACTIVE,
    SWIFT_OPAQUE_DECLARATION,
    SWIFT_MODULE,
    SWIFT_CONTEXT,
    SWIFT_EXTENSION, // The type, its module, a signature.
    // Names of declarations.
    SWIFT_IDENTIFIER,
    SWIFT_NAME,
    SWIFT_LOCAL_NAME,
    // From here on, a node can be a whole symbol.
    SWIFT_GLOBAL,
    SWIFT_SPECIALIZATION,
    SWIFT_CONFORMANCE,
    SWIFT_STATIC,
    SWIFT_ENTITY, // Its parts are those of `enum swift_entity_part`; its format is its role.
    // From here on, a node is a type.
    SWIFT_NOMINAL,  // As an entity.
    SWIFT_BOUND,    // A nominal type, its arguments.
    SWIFT_TUPLE,    // A list of elements: a label, a type.
    SWIFT_GENERIC,  // A signature, a type.
    SWIFT_FUNCTION, // Attributes, parameters.
    SWIFT_TYPE,
};

enum swift_entity_part { ENTITY_CONTEXT, ENTITY_NAME, ENTITY_TYPE, ENTITY_LABELS, SWIFT_PARTS };

enum swift_trait {
    SWIFT_FOREIGN = 1 << 0,     // A function type with a convention other than Swift's.
    SWIFT_COMPOUND = 1 << 1,    // A type that needs parentheses before "?" or ".Type".
    SWIFT_EXISTENTIAL = 1 << 2, // Its metatype is ".Protocol".
    SWIFT_CLASS = 1 << 3,
    SWIFT_PROTOCOL = 1 << 4,
    SWIFT_CALLED = 1 << 5,      // An entity that shows its parameters.
    SWIFT_STORED = 1 << 6,      // A variable or subscript.
    SWIFT_PREPARES = 1 << 7,    // It is "of" its context, not "in" it.
    SWIFT_NOT_GENERIC = 1 << 8, // A context that has no list among generic arguments.
    SWIFT_INOUT = 1 << 9,
    SWIFT_REMEMBERED = 1 << 10, // A rule whose node a later substitution can stand for.
};

struct swift_node {
    enum swift_kind kind;
    unsigned traits;
    /// How it prints: %0 to %3 are its parts, of which NULL prints nothing; %p is part 0, in
    /// parentheses if it is compound, and %b is part 0 without its "Builtin."; %t is `text`; %n is
    /// `number` and %N one more; %l is the items, with `text` between them. A node whose format is
    /// NULL cannot be printed.
    const char *format;
    struct str text;
    uint32_t number;
    const struct swift_node *parts[SWIFT_PARTS];
    const struct swift_node **items;
    size_t count;
};

static inline size_t swift_parameter_count(const struct swift_node *function_type)
{
    const struct swift_node *parameters = function_type->parts[1];
    return parameters->kind == SWIFT_TUPLE ? parameters->count : 1;
}

bool swift_print(const struct swift_node *node, struct buffer *out);
