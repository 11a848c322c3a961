// The operators that take fixed operands and print them in a fixed phrase, which most do.
#include "demangle/swift_parser.h"

struct rule {
    /// In a code, "#" reads an index, "=" a number and an underscore, and "?" any letter.
    const char *code;
    const char *operands; // Letters of `enum swift_operand`. They become the node's parts.
    const char *format;
    enum swift_kind kind;
    unsigned traits;
};

// Sorted by their first letter. Among those that share it, the first that matches holds.
static const struct rule rules[] = {
    {"$n#", "", "-%n", SWIFT_TYPE},
    {"$#", "", "%n", SWIFT_TYPE},
    {"BA", "", "Builtin.ImplicitActor", SWIFT_TYPE},
    {"Bb", "", "Builtin.BridgeObject", SWIFT_TYPE},
    {"BB", "", "Builtin.UnsafeValueBuffer", SWIFT_TYPE},
    {"Bc", "", "Builtin.RawUnsafeContinuation", SWIFT_TYPE},
    {"BD", "", "Builtin.DefaultActorStorage", SWIFT_TYPE},
    {"Bd", "", "Builtin.NonDefaultDistributedActorStorage", SWIFT_TYPE},
    {"Be", "", "Builtin.Executor", SWIFT_TYPE},
    {"Bf=", "", "Builtin.FPIEEE%n", SWIFT_TYPE},
    {"Bi=", "", "Builtin.Int%n", SWIFT_TYPE},
    {"BI", "", "Builtin.IntLiteral", SWIFT_TYPE},
    {"Bj", "", "Builtin.Job", SWIFT_TYPE},
    {"BO", "", "Builtin.UnknownObject", SWIFT_TYPE},
    {"Bo", "", "Builtin.NativeObject", SWIFT_TYPE},
    {"BP", "", "Builtin.PackIndex", SWIFT_TYPE},
    {"Bp", "", "Builtin.RawPointer", SWIFT_TYPE},
    {"BT", "", "Builtin.TheTupleType", SWIFT_TYPE},
    {"Bt", "", "Builtin.SILToken", SWIFT_TYPE},
    {"Bw", "", "Builtin.Word", SWIFT_TYPE},
    {"Bv=", "t", "Builtin.Vec%nx%b", SWIFT_TYPE},
    {"BV", "tt", "Builtin.FixedArray<%0, %1>", SWIFT_TYPE},
    {"E", "tms", "%0%2", SWIFT_EXTENSION, SWIFT_NOT_GENERIC},
    {"Hr", "p", "protocol descriptor runtime record for %0", SWIFT_GLOBAL},
    {"Hn", "t", "nominal type descriptor runtime record for %0", SWIFT_GLOBAL},
    {"Ho", "o", "opaque type descriptor runtime record for %0", SWIFT_GLOBAL},
    {"Hc", "c", "protocol conformance descriptor runtime record for %0", SWIFT_GLOBAL},
    {"HF", "g", "%0", SWIFT_GLOBAL},
    {"HP", "p", "protocol conformance ref (type's module) %0", SWIFT_CONFORMANCE_REFERENCE},
    {"Hp", "p", "protocol conformance ref (protocol's module) %0", SWIFT_CONFORMANCE_REFERENCE},
    {"HD#", "tp", NULL, SWIFT_CONFORMANCE},
    {"HI#", "kp", NULL, SWIFT_CONFORMANCE},
    {"HA#", "ktp", NULL, SWIFT_CONFORMANCE},
    {"HO", "kt", NULL, SWIFT_CONFORMANCE},
    {"K", "", "", SWIFT_ATTRIBUTE},
    {"LL", "ni", "%0", SWIFT_NAME},
    {"Ll", "i", "", SWIFT_FILE},
    {"L#", "n", "%0 #%N", SWIFT_LOCAL_NAME},
    {"L?", "n", "related decl '%t' for %0", SWIFT_NAME},
    {"Mf", "t", "full type metadata for %0", SWIFT_GLOBAL},
    {"MP", "t", "generic type metadata pattern for %0", SWIFT_GLOBAL},
    {"Ma", "t", "type metadata accessor for %0", SWIFT_GLOBAL},
    {"ML", "t", "lazy cache variable for type metadata for %0", SWIFT_GLOBAL},
    {"MD", "t", "demangling cache variable for type metadata for %0", SWIFT_GLOBAL},
    {"Mb", "t", "canonical specialized generic type metadata accessor for %0", SWIFT_GLOBAL},
    {"MM", "t", "specialized generic metaclass for %0", SWIFT_GLOBAL},
    {"Mr", "t", "type metadata completion function for %0", SWIFT_GLOBAL},
    {"Mi", "t", "type metadata instantiation function for %0", SWIFT_GLOBAL},
    {"MI", "t", "type metadata instantiation cache for %0", SWIFT_GLOBAL},
    {"Ml", "t", "type metadata singleton initialization cache for %0", SWIFT_GLOBAL},
    {"Mm", "t", "metaclass for %0", SWIFT_GLOBAL},
    {"Mn", "t", "nominal type descriptor for %0", SWIFT_GLOBAL},
    {"Mo", "t", "class metadata base offset for %0", SWIFT_GLOBAL},
    {"Mu", "t", "method lookup function for %0", SWIFT_GLOBAL},
    {"MU", "t", "ObjC metadata update function for %0", SWIFT_GLOBAL},
    {"Ms", "t", "ObjC resilient class stub for %0", SWIFT_GLOBAL},
    {"Mt", "t", "full ObjC resilient class stub for %0", SWIFT_GLOBAL},
    {"MF", "t", "reflection metadata field descriptor %0", SWIFT_GLOBAL},
    {"MB", "t", "reflection metadata builtin descriptor %0", SWIFT_GLOBAL},
    {"MC", "t", "reflection metadata superclass descriptor %0", SWIFT_GLOBAL},
    {"MA", "c", "reflection metadata associated type descriptor %0", SWIFT_GLOBAL},
    {"MQ", "o", "opaque type descriptor for %0", SWIFT_GLOBAL},
    {"Mg", "o", "opaque type descriptor accessor for %0", SWIFT_GLOBAL},
    {"Mh", "o", "opaque type descriptor accessor impl for %0", SWIFT_GLOBAL},
    {"Mj", "o", "opaque type descriptor accessor key for %0", SWIFT_GLOBAL},
    {"Mk", "o", "opaque type descriptor accessor var for %0", SWIFT_GLOBAL},
    {"MV", "e", "property descriptor for %0", SWIFT_GLOBAL},
    {"MXM", "m", "module descriptor %0", SWIFT_GLOBAL},
    {"MXE", "x", "extension descriptor %0", SWIFT_GLOBAL},
    {"MXX", "x", "anonymous descriptor %0", SWIFT_GLOBAL},
    {"MXY", "xi", "anonymous descriptor %0", SWIFT_GLOBAL},
    {"Mp", "p", "protocol descriptor for %0", SWIFT_GLOBAL},
    {"MS", "p", "protocol self-conformance descriptor for %0", SWIFT_GLOBAL},
    {"Mc", "c", "protocol conformance descriptor for %0", SWIFT_GLOBAL},
    {"MK", "g", "metadata instantiation cache for %0", SWIFT_GLOBAL},
    {"MJ", "g", "cache variable for noncanonical specialized generic type metadata for %0",
     SWIFT_GLOBAL},
    {"MN", "t", "noncanonical specialized generic type metadata for %0", SWIFT_GLOBAL},
    {"Mz", "t", "flag for loading of canonical specialized generic type metadata for %0",
     SWIFT_GLOBAL},
    {"Mq", "g", "uniquable %0", SWIFT_GLOBAL},
    {"N", "t", "type metadata for %0", SWIFT_GLOBAL},
    {"Qp", "tt", "repeat %0", SWIFT_TYPE, SWIFT_COMPOUND},
    {"Qa", "ti", "%0.%1", SWIFT_TYPE, SWIFT_REMEMBERED},
    {"Qr", "", "some", SWIFT_TYPE, SWIFT_COMPOUND},
    {"QR#", "", "some", SWIFT_TYPE, SWIFT_COMPOUND},
    {"Qu", "", "some", SWIFT_TYPE, SWIFT_COMPOUND},
    {"QU#", "", "some", SWIFT_TYPE, SWIFT_COMPOUND},
    {"QP", "T", "Pack{%0}", SWIFT_TYPE},
    {"QSd", "T", "@direct Pack{%0}", SWIFT_TYPE},
    {"QSi", "T", "@indirect Pack{%0}", SWIFT_TYPE},
    {"Qe#", "t", "/* level: %n */ each %0", SWIFT_TYPE, SWIFT_COMPOUND},
    {"QO", "x", "<<opaque return type of %0>>", SWIFT_OPAQUE_DECLARATION},
    {"So", "", "", SWIFT_MODULE},
    {"SC", "", "", SWIFT_MODULE},
    {"Sg", "t", "%p?", SWIFT_BOUND, SWIFT_REMEMBERED},
    {"TQ#", "g", "%0", SWIFT_GLOBAL},
    {"TY#", "g", "%0", SWIFT_GLOBAL},
    {"TTI", "g", "identity thunk of %0", SWIFT_GLOBAL},
    {"Tm", "g", "%0", SWIFT_GLOBAL},
    {"TE", "g", "%0", SWIFT_GLOBAL},
    {"TF", "g", "%0", SWIFT_GLOBAL},
    {"TI", "g", "%0", SWIFT_GLOBAL},
    {"TX", "g", "%0", SWIFT_GLOBAL},
    {"Tx", "g", "%0", SWIFT_GLOBAL},
    {"Twb", "g", "%0", SWIFT_GLOBAL},
    {"TwB", "g", "back deployment fallback for %0", SWIFT_GLOBAL},
    {"TwS", "g", "#_hasSymbol query for %0", SWIFT_GLOBAL},
    {"Twc", "g", "coro function pointer to %0", SWIFT_GLOBAL},
    {"Twd", "g", "default override of %0", SWIFT_GLOBAL},
    {"Tu", "g", "async function pointer to %0", SWIFT_GLOBAL},
    {"Tj", "g", "dispatch thunk of %0", SWIFT_GLOBAL},
    {"Tq", "g", "method descriptor for %0", SWIFT_GLOBAL},
    {"To", "g", "@objc %0", SWIFT_GLOBAL},
    {"TO", "g", "@nonobjc %0", SWIFT_GLOBAL},
    {"TD", "g", "dynamic %0", SWIFT_GLOBAL},
    {"Td", "g", "super %0", SWIFT_GLOBAL},
    {"Tv#r", "g", "outlined read-only object #%n of %0", SWIFT_GLOBAL},
    {"Tv#", "g", "outlined variable #%n of %0", SWIFT_GLOBAL},
    {"TV", "ee", "vtable thunk for %1 dispatching to %0", SWIFT_GLOBAL},
    {"TW", "ce", "protocol witness for %1 in conformance %0", SWIFT_GLOBAL},
    {"TS", "e", "protocol self-conformance witness for %0", SWIFT_GLOBAL},
    {"TC", "t", "coroutine continuation prototype for %0", SWIFT_GLOBAL},
    {"TR", "tts", "thunk for %0", SWIFT_GLOBAL},
    {"Tr", "tts", "thunk for %0", SWIFT_GLOBAL},
    {"TU", "gt", "%0 with global actor constraint %1", SWIFT_GLOBAL},
    {"TL", "p", "protocol requirements base descriptor for %0", SWIFT_GLOBAL},
    {"Tl", "a", "associated type descriptor for %0", SWIFT_GLOBAL},
    {"TM", "a", "default associated type metadata accessor for %0", SWIFT_GLOBAL},
    {"Tb", "tp", "base conformance descriptor for %0: %1", SWIFT_GLOBAL},
    {"Tc", "e", "curry thunk of %0", SWIFT_STATIC, SWIFT_NOT_GENERIC},
    {"WS", "p", "protocol self-conformance witness table for %0", SWIFT_GLOBAL},
    {"WP", "c", "protocol witness table for %0", SWIFT_GLOBAL},
    {"Wa", "c", "protocol witness table accessor for %0", SWIFT_GLOBAL},
    {"WG", "c", "generic protocol witness table for %0", SWIFT_GLOBAL},
    {"Wp", "c", "protocol witness table pattern for %0", SWIFT_GLOBAL},
    {"Wr", "c", "resilient protocol witness table for %0", SWIFT_GLOBAL},
    {"WI", "c", "instantiation function for generic protocol witness table for %0", SWIFT_GLOBAL},
    {"WL", "tc", "lazy protocol witness table cache variable for type %0 and conformance %1",
     SWIFT_GLOBAL},
    {"Wl", "tc", "lazy protocol witness table accessor for type %0 and conformance %1",
     SWIFT_GLOBAL},
    {"Wt", "cn", "associated type metadata accessor for %1 in %0", SWIFT_GLOBAL},
    {"WT", "cAp", "associated type witness table accessor for %1 : %2 in %0", SWIFT_GLOBAL},
    {"Wb", "cp", "base witness table accessor for %1 in %0", SWIFT_GLOBAL},
    {"WV", "t", "value witness table for %0", SWIFT_GLOBAL},
    {"Wvd", "e", "direct field offset for %0", SWIFT_GLOBAL},
    {"Wvi", "e", "indirect field offset for %0", SWIFT_GLOBAL},
    {"WC", "e", "enum case for %0", SWIFT_GLOBAL},
    {"WOy", "ts", "outlined copy of %0%1", SWIFT_GLOBAL},
    {"WOe", "ts", "outlined consume of %0%1", SWIFT_GLOBAL},
    {"WOr", "ts", "outlined retain of %0", SWIFT_GLOBAL},
    {"WOs", "ts", "outlined release of %0", SWIFT_GLOBAL},
    {"WOb", "ts", "outlined init with take of %0", SWIFT_GLOBAL},
    {"WOB", "ts", "outlined init with take of %0", SWIFT_GLOBAL},
    {"WOc", "ts", "outlined init with copy of %0", SWIFT_GLOBAL},
    {"WOC", "ts", "outlined init with copy of %0", SWIFT_GLOBAL},
    {"WOd", "ts", "outlined assign with take of %0", SWIFT_GLOBAL},
    {"WOD", "ts", "outlined assign with take of %0", SWIFT_GLOBAL},
    {"WOf", "ts", "outlined assign with copy of %0", SWIFT_GLOBAL},
    {"WOF", "ts", "outlined assign with copy of %0", SWIFT_GLOBAL},
    {"WOh", "ts", "outlined destroy of %0", SWIFT_GLOBAL},
    {"WOH", "ts", "outlined destroy of %0", SWIFT_GLOBAL},
    {"WOi#", "ts", "outlined enum tag store of %0", SWIFT_GLOBAL},
    {"WOj#", "ts", "outlined enum project data for load of %0", SWIFT_GLOBAL},
    {"WOg", "ts", "outlined enum get tag of %0", SWIFT_GLOBAL},
    {"XZ", "xiT", "", SWIFT_CONTEXT},
    {"Xo", "t", "unowned %0", SWIFT_TYPE, SWIFT_COMPOUND},
    {"Xu", "t", "unowned(unsafe) %0", SWIFT_TYPE, SWIFT_COMPOUND},
    {"Xw", "t", "weak %0", SWIFT_TYPE, SWIFT_COMPOUND},
    {"Xp", "t", "%0.Type", SWIFT_TYPE, SWIFT_EXISTENTIAL},
    {"Xb", "t", "@box %0", SWIFT_TYPE},
    {"XD", "t", "Self", SWIFT_TYPE},
    {"Xe", "", "<ERROR TYPE>", SWIFT_TYPE},
    {"XSq", "t", "%p?", SWIFT_TYPE},
    {"XSa", "t", "[%0]", SWIFT_TYPE},
    {"XSD", "tt", "[%0 : %1]", SWIFT_TYPE},
    {"XSA", "tt", "[%0 of %1]", SWIFT_TYPE},
    {"XSp", "t", "(%0)", SWIFT_TYPE},
    {"Ya", "", "", SWIFT_ATTRIBUTE},
    {"YK", "t", "", SWIFT_ATTRIBUTE},
    {"YT", "", "", SWIFT_ATTRIBUTE},
    {"Yb", "", "@Sendable ", SWIFT_ATTRIBUTE},
    {"Yc", "t", "@%0 ", SWIFT_ATTRIBUTE},
    {"YA", "", "@isolated(any) ", SWIFT_ATTRIBUTE},
    {"YC", "", "nonisolated(nonsending) ", SWIFT_ATTRIBUTE},
    {"Yjd", "", "@differentiable ", SWIFT_ATTRIBUTE},
    {"Yjf", "", "@differentiable(_forward) ", SWIFT_ATTRIBUTE},
    {"Yjr", "", "@differentiable(reverse) ", SWIFT_ATTRIBUTE},
    {"Yjl", "", "@differentiable(_linear) ", SWIFT_ATTRIBUTE},
    {"Yi", "t", "isolated %0", SWIFT_TYPE, SWIFT_COMPOUND},
    {"Yk", "t", "@noDerivative %0", SWIFT_TYPE, SWIFT_COMPOUND},
    {"Yt", "t", "_const %0", SWIFT_TYPE, SWIFT_COMPOUND},
    {"Yg", "t", "@const %0", SWIFT_TYPE, SWIFT_COMPOUND},
    {"Yu", "t", "sending %0", SWIFT_TYPE, SWIFT_COMPOUND},
    {"Z", "e", "static %0", SWIFT_STATIC, SWIFT_NOT_GENERIC},
    {"d", "", "...", SWIFT_VARIADIC},
    {"g#", "k", NULL, SWIFT_RETROACTIVE},
    {"h", "t", "__shared %0", SWIFT_TYPE, SWIFT_COMPOUND},
    {"n", "t", "__owned %0", SWIFT_TYPE, SWIFT_COMPOUND},
    {"wal", "t", "allocateBuffer for %0", SWIFT_GLOBAL},
    {"wca", "t", "assignWithCopy for %0", SWIFT_GLOBAL},
    {"wta", "t", "assignWithTake for %0", SWIFT_GLOBAL},
    {"wde", "t", "deallocateBuffer for %0", SWIFT_GLOBAL},
    {"wxx", "t", "destroy for %0", SWIFT_GLOBAL},
    {"wXX", "t", "destroyBuffer for %0", SWIFT_GLOBAL},
    {"wXx", "t", "destroyArray for %0", SWIFT_GLOBAL},
    {"wCP", "t", "initializeBufferWithCopyOfBuffer for %0", SWIFT_GLOBAL},
    {"wCp", "t", "initializeBufferWithCopy for %0", SWIFT_GLOBAL},
    {"wcp", "t", "initializeWithCopy for %0", SWIFT_GLOBAL},
    {"wTK", "t", "initializeBufferWithTakeOfBuffer for %0", SWIFT_GLOBAL},
    {"wTk", "t", "initializeBufferWithTake for %0", SWIFT_GLOBAL},
    {"wtk", "t", "initializeWithTake for %0", SWIFT_GLOBAL},
    {"wpr", "t", "projectBuffer for %0", SWIFT_GLOBAL},
    {"wxs", "t", "storeExtraInhabitant for %0", SWIFT_GLOBAL},
    {"wxg", "t", "getExtraInhabitantIndex for %0", SWIFT_GLOBAL},
    {"wCc", "t", "initializeArrayWithCopy for %0", SWIFT_GLOBAL},
    {"wTt", "t", "initializeArrayWithTakeFrontToBack for %0", SWIFT_GLOBAL},
    {"wtT", "t", "initializeArrayWithTakeBackToFront for %0", SWIFT_GLOBAL},
    {"wug", "t", "getEnumTag for %0", SWIFT_GLOBAL},
    {"wup", "t", "destructiveProjectEnumData for %0", SWIFT_GLOBAL},
    {"wui", "t", "destructiveInjectEnumTag for %0", SWIFT_GLOBAL},
    {"wet", "t", "getEnumTagSinglePayload for %0", SWIFT_GLOBAL},
    {"wst", "t", "storeEnumTagSinglePayload for %0", SWIFT_GLOBAL},
    {"z", "t", "inout %0", SWIFT_TYPE, SWIFT_COMPOUND | SWIFT_INOUT},
};

static size_t first_rule_for(char letter)
{
    size_t low = 0;
    for (size_t high = COUNT_OF(rules); low < high;) {
        size_t middle = (low + high) / 2;
        if (rules[middle].code[0] < letter) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool read_code(struct swift_parser *parser, const char *code, struct swift_node *node)
{
    struct scanner *in = &parser->in;
    struct scanner start = *in;
    for (; *code != '\0' && !in->failed; code++) {
        if (*code == '#') {
            node->number = swift_read_index(parser);
        } else if (*code == '=') {
            node->number = scanner_decimal(in);
            scanner_expect(in, '_');
        } else if (*code == '?') {
            scanner_require(in, char_is_lower(scanner_peek(in)) || char_is_upper(scanner_peek(in)));
            node->text = scanner_take(in, 1);
        } else {
            scanner_expect(in, *code);
        }
    }
    bool matches = !in->failed;
    *in = matches ? *in : start;
    return matches;
}

const struct swift_node *swift_read_by_rule(struct swift_parser *parser)
{
    char letter = scanner_peek(&parser->in);
    struct swift_node node = {0};
    for (size_t i = first_rule_for(letter); i < COUNT_OF(rules) && rules[i].code[0] == letter;
         i++) {
        const struct rule *rule = &rules[i];
        if (!read_code(parser, rule->code, &node)) {
            continue;
        }
        node.kind = rule->kind;
        node.traits = rule->traits;
        node.format = rule->format;
        for (size_t k = strlen(rule->operands); k-- > 0;) {
            node.parts[k] = swift_pop(parser, (enum swift_operand)rule->operands[k]);
        }
        const struct swift_node *made = swift_make(parser, node);
        return (rule->traits & SWIFT_REMEMBERED) != 0 ? swift_remember(parser, made) : made;
    }
    return NULL;
}
