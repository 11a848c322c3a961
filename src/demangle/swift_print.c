#include "demangle/scanner.h"
#include "demangle/swift_node.h"

struct printer {
    struct buffer *out;
    size_t most_length;
    unsigned depth;
    unsigned steps;
    bool has_said_specialized;
    bool failed;
};

static void print(struct printer *printer, const struct swift_node *node);

static void put(struct printer *printer, const char *text)
{
    buffer_append_text(printer->out, text);
}

/// If it returns true, `printer->depth--` must follow.
static bool enter(struct printer *printer)
{
    printer->failed |= printer->depth >= DEMANGLE_DEEPEST ||
                       ++printer->steps > DEMANGLE_MOST_STEPS ||
                       printer->out->length > printer->most_length;
    printer->depth += !printer->failed;
    return !printer->failed;
}

static void print_builtin_name(struct printer *printer, const struct swift_node *type)
{
    struct buffer *out = printer->out;
    size_t start = out->length;
    print(printer, type);
    struct str name = str_skip(buffer_str(out), start);
    if (str_take_prefix(&name, "Builtin.")) {
        memmove(out->chars + start, name.chars, name.length);
        out->length = start + name.length;
    } else {
        printer->failed = true;
    }
}

static void print_field(struct printer *printer, const struct swift_node *node, char field)
{
    if (field == 't') {
        buffer_append(printer->out, node->text);
    } else if (field == 'n' || field == 'N') {
        buffer_printf(printer->out, "%u", node->number + (field == 'N'));
    } else if (field == 'l') {
        for (size_t i = 0; i < node->count && !printer->failed; i++) {
            buffer_append(printer->out, i > 0 ? node->text : STR(""));
            print(printer, node->items[i]);
        }
    } else if (field == 'p') {
        bool is_compound = (node->parts[0]->traits & SWIFT_COMPOUND) != 0;
        put(printer, is_compound ? "(" : "");
        print(printer, node->parts[0]);
        put(printer, is_compound ? ")" : "");
    } else if (field == 'b') {
        print_builtin_name(printer, node->parts[0]);
    } else {
        print(printer, node->parts[field - '0']);
    }
}

static void print_format(struct printer *printer, const struct swift_node *node)
{
    printer->failed |= node->format == NULL;
    for (const char *rest = node->format; rest != NULL && *rest != '\0' && !printer->failed;) {
        size_t length = strcspn(rest, "%");
        buffer_append(printer->out, (struct str){rest, length});
        rest += length;
        if (*rest == '%') {
            print_field(printer, node, rest[1]);
            rest += 2;
        }
    }
}

/// A function type prints as its labels alone. Without `labels`, those of its tuple are used.
static void print_function_type(struct printer *printer, const struct swift_node *type,
                                const struct swift_node *labels)
{
    const struct swift_node *parameters = type->parts[1];
    print(printer, type->parts[0]);
    put(printer, "(");
    for (size_t i = 0; i < swift_parameter_count(type) && !printer->failed; i++) {
        const struct swift_node *label = NULL;
        if (parameters->kind == SWIFT_TUPLE) {
            label = labels != NULL ? labels->items[i] : parameters->items[i]->parts[0];
        }
        print(printer, label);
        put(printer, label != NULL ? ":" : "_:");
    }
    put(printer, ")");
}

static bool needs_space(const struct swift_node *type)
{
    return type->kind != SWIFT_GENERIC &&
           (type->kind != SWIFT_FUNCTION || (type->traits & SWIFT_FOREIGN) != 0);
}

/// True for such as "closure #1", which reads badly after a dot.
static bool is_phrase(const struct swift_node *entity)
{
    const struct swift_node *name = entity->parts[ENTITY_NAME];
    return strchr(entity->format, ' ') != NULL || (name != NULL && name->kind == SWIFT_LOCAL_NAME);
}

static void print_parameters(struct printer *printer, const struct swift_node *entity)
{
    const struct swift_node *type = entity->parts[ENTITY_TYPE];
    const struct swift_node *function = type->kind == SWIFT_GENERIC ? type->parts[1] : type;
    if (function->kind != SWIFT_FUNCTION) {
        return;
    }
    put(printer, is_phrase(entity) || needs_space(type) ? " " : "");
    print(printer, type != function ? type->parts[0] : NULL);
    print_function_type(printer, function, entity->parts[ENTITY_LABELS]);
}

static const struct swift_node *print_qualifier(struct printer *printer,
                                                const struct swift_node *context);

/// Prints an entity after those of its contexts that can qualify it, as in "Cart.total".
/// Returns the first context that cannot, which is left to follow, or NULL.
static const struct swift_node *print_qualified(struct printer *printer,
                                                const struct swift_node *entity)
{
    const struct swift_node *name = entity->parts[ENTITY_NAME];
    const struct swift_node *rest = entity->parts[ENTITY_CONTEXT];
    const char *joint = name != NULL && entity->format[0] != '\0' ? "." : "";
    if (is_phrase(entity)) {
        print_format(printer, entity);
        put(printer, joint[0] != '\0' ? " of " : "");
        print(printer, name);
        return rest;
    }
    size_t start = printer->out->length;
    rest = print_qualifier(printer, rest);
    put(printer, printer->out->length > start ? "." : "");
    print(printer, name);
    put(printer, joint);
    print_format(printer, entity);
    return rest;
}

static const struct swift_node *print_qualifier(struct printer *printer,
                                                const struct swift_node *context)
{
    if (context->kind != SWIFT_ENTITY && context->kind != SWIFT_NOMINAL) {
        print(printer, context);
        return NULL;
    }
    if ((context->traits & (SWIFT_CALLED | SWIFT_STORED)) != 0 || is_phrase(context) ||
        !enter(printer)) {
        return context;
    }
    const struct swift_node *rest = print_qualified(printer, context);
    printer->depth--;
    return rest;
}

static void print_entity(struct printer *printer, const struct swift_node *entity)
{
    const struct swift_node *rest = print_qualified(printer, entity);
    if ((entity->traits & SWIFT_CALLED) != 0) {
        print_parameters(printer, entity);
    }
    if (rest != NULL) {
        put(printer, (entity->traits & SWIFT_PREPARES) != 0 ? " of " : " in ");
        print(printer, rest);
    }
}

static void print(struct printer *printer, const struct swift_node *node)
{
    if (node == NULL || !enter(printer)) {
        return;
    }
    if (node->kind == SWIFT_ENTITY || node->kind == SWIFT_NOMINAL) {
        print_entity(printer, node);
    } else if (node->kind == SWIFT_FUNCTION) {
        print_function_type(printer, node, NULL);
    } else if (node->kind == SWIFT_GENERIC) {
        print(printer, node->parts[0]);
        put(printer, needs_space(node->parts[1]) ? " " : "");
        print(printer, node->parts[1]);
    } else {
        if (node->kind == SWIFT_SPECIALIZATION && !printer->has_said_specialized) {
            printer->has_said_specialized = true;
            put(printer, "specialized ");
        }
        print_format(printer, node);
    }
    printer->depth--;
}

bool swift_print(const struct swift_node *node, struct buffer *out)
{
    struct printer printer = {out, out->length + DEMANGLE_LONGEST_OUTPUT};
    print(&printer, node);
    return !printer.failed;
}
