#include "symbol/dwarf/verify.h"

#include <inttypes.h>

#include "format/binary/describe.h"
#include "symbol/symbol_table.h"

enum { MOST_PROBLEMS = 100 };

static void add_problem(struct binary *binary, struct binary_census *census, const char *problem)
{
    census->problem_count++;
    if (census->problems.count < MOST_PROBLEMS) {
        ARRAY_PUSH(&census->problems, binary_text(binary, str_from(problem)));
    }
}

static void check_range(struct binary *binary, const struct object *object, const char *kind,
                        struct str name, uint64_t offset, uint64_t size,
                        struct binary_census *census)
{
    if (size > 0 && object_cursor_at(object, offset, size).failed) {
        add_problem(binary, census,
                    arena_printf(&binary->arena,
                                 "the %s %.*s, %" PRIu64 " bytes from byte %" PRIu64
                                 ", goes past the end at byte %zu",
                                 kind, STR_ARGS(name), size, offset, object->bytes.length));
    }
}

static void check_layout(struct binary *binary, const struct object *object,
                         struct binary_census *census)
{
    // An ELF debug file keeps the program headers of its binary, without their bytes.
    for (size_t i = 0; i < object->segments.count && object->format == OBJECT_MACHO; i++) {
        const struct segment *segment = &object->segments.items[i];
        check_range(binary, object, "segment", segment->name, segment->file_offset,
                    segment->file_size, census);
    }
    for (size_t i = 0; i < object->sections.count; i++) {
        const struct section *section = &object->sections.items[i];
        check_range(binary, object, "section", section->name, section->file_offset,
                    section->has_bytes ? section->size : 0, census);
    }
    if (object->is_cut_off && census->problem_count == 0) {
        add_problem(binary, census, "its headers describe more bytes than it has");
    }
}

void verify_object(struct binary *binary, struct object *object, struct binary_census *census)
{
    check_layout(binary, object, census);

    CLEANUP(symbol_table_deinit) struct symbol_table table = {0};
    symbol_table_init(&table, object);
    for (size_t i = 0; i < table.symbols.count; i++) {
        census->symbols += table.symbols.items[i].name.length > 0;
    }
    if (table.is_cut_off) {
        add_problem(binary, census, "the symbol table goes past the end");
    }

    CLEANUP(dwarf_census_deinit) struct dwarf_census dwarf = {0};
    if (object_has_dwarf(object)) {
        dwarf_verify(object, &dwarf);
    }
    census->units = dwarf.units;
    census->entries = dwarf.entries;
    census->functions = dwarf.functions;
    census->inlined_calls = dwarf.inlined_calls;
    census->line_rows = dwarf.line_rows;
    census->dwarf_versions = dwarf.versions;
    for (size_t i = 0; i < dwarf.messages.count; i++) {
        add_problem(binary, census, dwarf.messages.items[i]);
    }
    census->problem_count += dwarf.problems - dwarf.messages.count;
}
