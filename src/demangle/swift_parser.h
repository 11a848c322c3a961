// Swift's mangling is postfix: each operator takes its operands from a stack and leaves a node.
// A swift_read_ function starts after the operator's first letter and returns that node. After a
// failure, what should have been a node is a blank one, so only optional operands are ever NULL.
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "demangle/scanner.h"
#include "demangle/swift_node.h"

enum { SWIFT_MOST_WORDS = 26 };

/// What an operator can take from the stack. The letters spell operands in the table of rules.
enum swift_operand {
    OPERAND_ASSOCIATED_NAME = 'a',
    OPERAND_ASSOCIATED_PATH = 'A',
    OPERAND_CONFORMANCE = 'c', // A type, a protocol, a module and perhaps a signature.
    OPERAND_ELEMENT = 'u',     // Of a tuple.
    OPERAND_ENTITY = 'e',
    OPERAND_GLOBAL = 'g',
    OPERAND_IDENTIFIER = 'i',
    OPERAND_WITNESS = 'k', // The grammar's any-protocol-conformance.
    OPERAND_MODULE = 'm',
    OPERAND_NAME = 'n',
    OPERAND_OPAQUE = 'o',
    OPERAND_PROTOCOL = 'p',
    OPERAND_REQUIREMENT = 'r',
    OPERAND_SIGNATURE = 's', // Optional.
    OPERAND_TYPE = 't',
    OPERAND_TYPES = 'T',
    OPERAND_CONTEXT = 'x',
};

struct swift_parser {
    struct scanner in;
    struct arena arena;
    ARRAY(const struct swift_node *) stack;
    ARRAY(const struct swift_node *) substitutions;
    struct str words[SWIFT_MOST_WORDS];
    size_t word_count;
    size_t steps;
};

// swift_stack.c

void swift_parser_deinit(struct swift_parser *parser);
/// Fails once the name has cost DEMANGLE_MOST_STEPS.
void swift_spend(struct swift_parser *parser, size_t steps);
struct swift_node *swift_make(struct swift_parser *parser, struct swift_node node);
/// A node with a format and up to two parts.
struct swift_node *swift_phrase(struct swift_parser *parser, enum swift_kind kind,
                                const char *format, const struct swift_node *first,
                                const struct swift_node *second);
struct swift_node *swift_text(struct swift_parser *parser, enum swift_kind kind, struct str text);
/// A list of `count` items, all NULL.
struct swift_node *swift_list(struct swift_parser *parser, size_t count, const char *separator);
struct swift_node *swift_fail(struct swift_parser *parser);
void swift_push(struct swift_parser *parser, const struct swift_node *node);
/// Lets a later substitution stand for `node`, and returns it.
const struct swift_node *swift_remember(struct swift_parser *parser, const struct swift_node *node);
uint32_t swift_read_index(struct swift_parser *parser);

/// NULL unless the top of the stack is of this kind.
const struct swift_node *swift_pop_if(struct swift_parser *parser, enum swift_kind kind);
/// Takes the nodes on top whose kinds are from `first` to `last`, as a list.
struct swift_node *swift_pop_run(struct swift_parser *parser, enum swift_kind first,
                                 enum swift_kind last, const char *separator);
/// Takes "y", or operands of which the first is followed by "_".
struct swift_node *swift_pop_list(struct swift_parser *parser, enum swift_operand operand,
                                  const char *separator);
const struct swift_node *swift_pop(struct swift_parser *parser, enum swift_operand operand);

// swift_names.c

extern const struct swift_node swift_standard_module;

/// Starts at the first digit.
const struct swift_node *swift_read_identifier(struct swift_parser *parser);
const struct swift_node *swift_read_operator_name(struct swift_parser *parser);
/// These two push what they read.
void swift_read_substitutions(struct swift_parser *parser);
void swift_read_standard_types(struct swift_parser *parser);

// swift_types.c

/// Takes a function signature. `convention` is printed before it.
struct swift_node *swift_pop_function_type(struct swift_parser *parser, const char *convention);
/// Takes a list of protocols. `superclass` may be NULL.
const struct swift_node *swift_pop_existential(struct swift_parser *parser,
                                               const struct swift_node *superclass, bool is_object);
const struct swift_node *swift_read_special_type(struct swift_parser *parser);
const struct swift_node *swift_read_metatype(struct swift_parser *parser);
const struct swift_node *swift_read_tuple(struct swift_parser *parser);
const struct swift_node *swift_read_lowered_function(struct swift_parser *parser);

// swift_generics.c

const struct swift_node *swift_generic_parameter(struct swift_parser *parser, uint32_t depth,
                                                 uint32_t index);
const struct swift_node *swift_read_generic_parameter(struct swift_parser *parser);
const struct swift_node *swift_read_dependent_type(struct swift_parser *parser);
const struct swift_node *swift_read_requirement(struct swift_parser *parser);
const struct swift_node *swift_read_signature(struct swift_parser *parser, bool has_counts);
/// Takes generic arguments: a list of types for each level of nesting, the innermost first.
const struct swift_node *swift_pop_arguments(struct swift_parser *parser);
const struct swift_node *swift_read_bound_type(struct swift_parser *parser);

// swift_entities.c

const struct swift_node *swift_pop_nominal(struct swift_parser *parser, unsigned traits);
const struct swift_node *swift_read_function(struct swift_parser *parser);
const struct swift_node *swift_read_storage(struct swift_parser *parser, bool is_subscript);
const struct swift_node *swift_read_special_entity(struct swift_parser *parser);
const struct swift_node *swift_read_debugger_type(struct swift_parser *parser);

// swift_thunks.c

const struct swift_node *swift_read_thunk(struct swift_parser *parser);
const struct swift_node *swift_read_witness(struct swift_parser *parser);
const struct swift_node *swift_read_conformance(struct swift_parser *parser);

// swift_rules.c

/// Starts at the operator's first letter. NULL, with nothing read, unless the table has it.
const struct swift_node *swift_read_by_rule(struct swift_parser *parser);
