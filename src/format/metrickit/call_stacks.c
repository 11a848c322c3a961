#include "format/metrickit/call_stacks.h"

enum { PAGE_MASK = 0xFFF };

bool diagnostics_detect(struct str head)
{
    static const char *const keys[] = {"\"callStackTree\"", "\"callStacks\"", NULL};
    return str_contains_any(head, keys) && !str_starts_with(str_trim(head), "<");
}

/// What a diagnostic says about itself tells its kind also where it was saved without its payload.
static enum diagnostic_kind kind_of(const char *list, const struct json_object *facts)
{
    static const struct {
        const char *list;
        const char *fact;
    } signs[] = {
        [DIAGNOSTIC_CPU] = {"cpuExceptionDiagnostics", "totalCPUTime"},
        [DIAGNOSTIC_HANG] = {"hangDiagnostics", "hangDuration"},
        [DIAGNOSTIC_LAUNCH] = {"appLaunchDiagnostics", "launchDuration"},
        [DIAGNOSTIC_DISK_WRITE] = {"diskWriteExceptionDiagnostics", "writesCaused"},
        [DIAGNOSTIC_CRASH] = {"crashDiagnostics", "exceptionType"},
    };
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (strcmp(list, signs[i].list) == 0 || json_get(facts, signs[i].fact) != NULL) {
            return (enum diagnostic_kind)i;
        }
    }
    return DIAGNOSTIC_OTHER;
}

static void add_diagnostic(struct json_object *json, const char *list, struct diagnostic_list *out)
{
    struct json_object *tree = json_get(json, "callStackTree");
    struct json_object *facts = json_get(json, "diagnosticMetaData");
    tree = tree == NULL ? json : tree;
    if (json_is_array(json_get(tree, "callStacks"))) {
        ARRAY_PUSH(out, (struct diagnostic){kind_of(list, facts), tree, facts});
    }
}

void diagnostics_list(struct json_object *payload, struct diagnostic_list *out)
{
    out->count = 0;
    add_diagnostic(payload, "", out);
    for (struct json_member member = {0}; json_next_member(payload, &member);) {
        for (size_t i = 0; i < json_count(member.value); i++) {
            add_diagnostic(json_at(member.value, i), member.key, out);
        }
    }
}

/// In crashes of iOS 14 and 15 the "offset" is the load address. In sampled trees the offset of a
/// caller is one less than its address implies.
static uint64_t load_address_of(uint64_t address, uint64_t offset)
{
    if (offset > UINT32_MAX && (offset & PAGE_MASK) == 0) {
        return offset;
    }
    uint64_t difference = address - offset;
    return difference - ((difference & PAGE_MASK) == 1);
}

static bool read_node(struct stack_node *node, struct error *err)
{
    uint64_t offset = 0;
    bool has_offset = json_get_unsigned(node->json, "offsetIntoBinaryTextSegment", &offset);
    if (!json_get_unsigned(node->json, "address", &node->address)) {
        if (!has_offset) {
            return error_set(err, ERROR_INPUT, "a frame has neither an address nor an offset");
        }
        node->address = offset;
    }
    if (has_offset && offset <= node->address) {
        node->load_address = load_address_of(node->address, offset);
        node->image_uuid = json_text(json_get(node->json, "binaryUUID"));
    }
    node->image_name = json_text(json_get(node->json, "binaryName"));
    node->count = 1;
    return json_get(node->json, "sampleCount") == NULL ||
           (json_get_unsigned(node->json, "sampleCount", &node->count) &&
            node->count <= UINT32_MAX) ||
           error_set(err, ERROR_INPUT, "a frame's sampleCount is not a count");
}

static void add_nodes(struct call_stacks *out, const struct json_object *frames, uint32_t parent,
                      uint32_t stack)
{
    for (size_t i = 0; i < json_count(frames); i++) {
        ARRAY_PUSH(&out->nodes, (struct stack_node){json_at(frames, i), parent, stack});
    }
}

/// A crash gives each thread's one stack, from the inside. Sampled trees start outside, and
/// callStackPerThread does not tell the two apart for certain, so their shape counts first.
static bool starts_innermost(const struct diagnostic *diagnostic, const struct call_stacks *stacks)
{
    bool is_sampled = false;
    for (size_t i = 0; i < stacks->nodes.count; i++) {
        is_sampled |= stacks->nodes.items[i].count > 1 || stacks->nodes.items[i].child_count > 1;
    }
    if (diagnostic->kind == DIAGNOSTIC_CRASH || is_sampled) {
        return diagnostic->kind == DIAGNOSTIC_CRASH;
    }
    static const char *const starters[] = {"dyld", "libdyld.dylib", NULL};
    for (size_t i = 0; i < stacks->nodes.count; i++) {
        const struct stack_node *node = &stacks->nodes.items[i];
        bool is_root = node->parent == NO_PARENT;
        if (is_root != (node->child_count == 0) &&
            str_starts_with_any(node->image_name, starters)) {
            return !is_root;
        }
    }
    return diagnostic->kind == DIAGNOSTIC_OTHER &&
           json_is_true(json_get(diagnostic->tree, "callStackPerThread"));
}

bool call_stacks_read(const struct diagnostic *diagnostic, struct call_stacks *out,
                      struct error *err)
{
    out->nodes.count = 0;
    const struct json_object *stacks = json_get(diagnostic->tree, "callStacks");
    for (uint32_t i = 0; i < json_count(stacks); i++) {
        add_nodes(out, json_get(json_at(stacks, i), "callStackRootFrames"), NO_PARENT, i);
    }
    for (uint32_t i = 0; i < out->nodes.count; i++) {
        struct stack_node *node = &out->nodes.items[i];
        if (!read_node(node, err)) {
            return false;
        }
        if (node->parent != NO_PARENT) {
            out->nodes.items[node->parent].count_below += node->count;
        }
        const struct json_object *children = json_get(node->json, "subFrames");
        node->child_count = json_count(children);
        add_nodes(out, children, i, node->stack);
    }
    out->starts_innermost = starts_innermost(diagnostic, out);
    return true;
}

bool call_stacks_is_return_address(const struct call_stacks *stacks, const struct stack_node *node)
{
    return stacks->starts_innermost ? node->parent != NO_PARENT : node->child_count > 0;
}

void call_stacks_deinit(struct call_stacks *stacks)
{
    array_deinit(&stacks->nodes);
}
