// What the files of the DWARF reader share.
#pragma once

#include "base/hash.h"
#include "symbol/dwarf/constants.h"
#include "symbol/dwarf/dwarf.h"
#include "symbol/range_map.h"

enum { DWARF_MAX_DEPTH = 4096, DWARF_MAX_ATTRIBUTES = 256, DWARF_MAX_REFERENCES = 16 };

enum dwarf_section {
    DEBUG_INFO,
    DEBUG_ABBREV,
    DEBUG_STR,
    DEBUG_STR_OFFSETS,
    DEBUG_LINE,
    DEBUG_LINE_STR,
    DEBUG_ADDR,
    DEBUG_RANGES,
    DEBUG_RNGLISTS,
    DEBUG_SECTION_COUNT,
};

/// What the size of a value depends on.
struct encoding {
    uint16_t version;
    uint8_t address_size;
    uint8_t offset_size;
};

#define SIZE_VARIES UINT16_MAX
#define NOT_PLAIN UINT8_MAX

struct abbreviation {
    uint64_t code;
    size_t specification; // Where its attributes are listed in .debug_abbrev.
    uint32_t tag;
    uint16_t size; // Of an entry's values, or SIZE_VARIES.
    bool has_children;
    bool has_addresses;
};

/// Sorted by code.
struct abbreviation_table {
    const struct abbreviation *items;
    size_t count;
    /// By code: the size of the values, or NOT_PLAIN if it varies or the entry is a function's
    /// code.
    const uint8_t *plain_sizes;
    size_t plain_count;
};

struct line_row {
    uint32_t offset; // From the start of its sequence.
    uint32_t file;
    uint32_t line;
};

struct line_file {
    struct str name;
    uint64_t folder;
    bool is_joined; // Then `name` is the whole path.
};

struct line_table {
    ARRAY(struct str) folders;
    ARRAY(struct line_file) files;
    ARRAY(struct line_row) rows;
    struct index_list first_rows; // Of each sequence.
    struct range_map sequences;
    uint64_t row_count; // As the program gave them; `rows` holds only those that differ.
};

/// One address range of an inlined call. A call's ranges are followed by the calls inside it.
struct inlined_range {
    uint64_t start;
    uint32_t size;
    uint32_t entry;    // From the start of the unit.
    uint32_t children; // The index after this call's ranges.
    uint32_t next;     // The index after everything inside the call.
};

struct subprogram {
    uint32_t entry; // From the start of the unit.
    uint32_t call_count;
    const struct inlined_range *calls; // NULL until an address hits it.
};

struct unit {
    struct dwarf *dwarf;
    size_t offset;
    size_t first_entry;
    size_t end;
    struct encoding encoding;
    struct abbreviation_table abbreviations;

    uint64_t base_address;
    uint64_t string_offsets_base;
    uint64_t addresses_base;
    uint64_t range_lists_base;
    uint64_t line_offset;
    bool has_lines;
    struct str folder;

    bool is_decoded;
    const char *damage; // NULL while none was met.
    struct line_table lines;
    ARRAY(struct subprogram) subprograms;
    struct range_map subprogram_map;
};

struct address_range {
    uint64_t start;
    uint64_t end;
};

struct dwarf {
    struct object *object;
    struct dwarf *supplement;
    struct str sections[DEBUG_SECTION_COUNT];
    uint64_t first_code_address; // Linkers move what they discard below this.
    ARRAY(struct unit) units;
    struct range_map unit_map;
    struct key_table abbreviation_keys;
    ARRAY(struct abbreviation_table) abbreviation_tables;

    /// A sound file has each byte decoded a few times at most. This stops one whose parts overlap.
    uint64_t work_left;
    const char *section_damage; // What kept a section, or the rest of .debug_info, from being read.
    const char *first_damage;
    bool has_warned;

    ARRAY(struct address_range) ranges; // What unit_read_ranges gave last.
    ARRAY(struct inlined_range) calls;  // Scratch.
    struct arena arena;
};

struct value {
    uint32_t form;   // 0 if the attribute is absent.
    uint64_t number; // For DW_FORM_STRING, the offset of the text in the cursor's bytes.
};

/// The attributes that the reader has a use for.
struct entry {
    struct value name;
    struct value linkage_name;
    struct value origin; // The abstract origin, or else the specification.
    struct value low;
    struct value high;
    struct value ranges;
    struct value call_file;
    struct value call_line;
    struct value lines;
    struct value folder;
    struct value string_offsets_base;
    struct value addresses_base;
    struct value range_lists_base;
};

/// An entry in this file or in its supplement.
struct reference {
    struct unit *unit; // NULL if it is in a file that we lack.
    size_t offset;
};

static inline struct cursor dwarf_cursor(const struct dwarf *dwarf, enum dwarf_section section,
                                         uint64_t offset)
{
    struct cursor in = object_cursor(dwarf->object, dwarf->sections[section]);
    cursor_seek(&in, offset);
    return in;
}

/// Offsets count from the start of .debug_info, and reading stops at the end of the unit.
static inline struct cursor unit_cursor(const struct unit *unit, uint64_t offset)
{
    struct cursor in =
        object_cursor(unit->dwarf->object, str_head(unit->dwarf->sections[DEBUG_INFO], unit->end));
    cursor_seek(&in, offset);
    return in;
}

// units.c. Functions that give false have recorded the unit's damage.

/// Records what is wrong at an offset in a section, and gives false.
bool unit_fail(struct unit *unit, enum dwarf_section section, uint64_t offset, const char *what);
MUST_USE bool unit_spend(struct unit *unit, uint64_t work);
/// Reads the length that starts a unit or a line table, and ends the cursor there.
void dwarf_read_length(struct cursor *in, uint8_t *offset_size);
/// The unit that holds an offset in .debug_info, or NULL.
struct unit *dwarf_unit_at(struct dwarf *dwarf, uint64_t offset);

// entries.c

MUST_USE bool unit_load_abbreviations(struct unit *unit, uint64_t offset);
/// Reads an entry's code. Gives NULL for the end of a list of children, and also, with the cursor
/// marked, for an unknown code.
const struct abbreviation *unit_read_code(const struct unit *unit, struct cursor *in);
/// Reads the next attribute from the specification and its value from `in`. Gives 0 after the last.
uint64_t unit_read_attribute(const struct unit *unit, struct cursor *specification,
                             struct cursor *in, struct value *value);
struct value value_read(struct encoding encoding, uint64_t form, struct cursor *in);
void unit_skip_values(const struct unit *unit, const struct abbreviation *abbreviation,
                      struct cursor *in);
void unit_read_values(const struct unit *unit, const struct abbreviation *abbreviation,
                      struct cursor *in, struct entry *entry);
MUST_USE bool unit_read_entry(struct unit *unit, size_t offset, struct entry *entry);

// values.c

/// The text of a value that was read from `source`. It is empty for any other form.
MUST_USE bool unit_read_string(struct unit *unit, enum dwarf_section source, struct value value,
                               struct str *text);
MUST_USE bool unit_read_address(struct unit *unit, struct value value, uint64_t *address);
MUST_USE bool unit_follow(struct unit *unit, struct value value, struct reference *target);
/// Replaces the reader's `ranges` with those of the entry that hold code.
MUST_USE bool unit_read_ranges(struct unit *unit, const struct entry *entry);
/// The linkage name, or else the plain name, of an entry or of those that it refers to.
MUST_USE bool unit_read_name(struct unit *unit, const struct entry *entry, struct str *name,
                             bool *is_linkage_name);

// lines.c

MUST_USE bool unit_decode_lines(struct unit *unit);
const struct line_row *line_table_find(struct line_table *table, uint64_t address);
/// The whole path of a file in the unit's line table; empty if there is none of that number.
struct str unit_file_path(struct unit *unit, uint64_t number);
void line_table_deinit(struct line_table *table);
