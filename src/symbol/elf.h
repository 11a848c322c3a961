// ELF's headers. The numbers are those of the System V ABI.
#pragma once

#include "symbol/object.h"

enum { ELF_RELOCATABLE = 1, ELF_EXECUTABLE = 2, ELF_SHARED = 3 };
enum { ELF_386 = 3, ELF_ARM = 40, ELF_X86_64 = 62, ELF_AARCH64 = 183 };

enum {
    ELF_SECTION_SYMBOLS = 2,
    ELF_SECTION_RELOCATIONS = 4,
    ELF_SECTION_DYNAMIC = 6,
    ELF_SECTION_NOTE = 7,
    ELF_SECTION_NO_BITS = 8,
    ELF_SECTION_DYNAMIC_SYMBOLS = 11,
};

/// Where a binary says that its debug information is.
struct debug_link {
    struct str name; // Empty if it has no .gnu_debuglink.
    uint32_t checksum;
};

bool elf_detect(struct str head);
/// Fills the object from its `bytes`.
MUST_USE bool elf_read(struct object *object, struct error *err);
/// Sets the section's `inflated` from its bytes in the file.
MUST_USE bool elf_inflate_section(struct object *object, struct section *section, struct cursor in,
                                  struct error *err);
/// The bytes, as they are in the file, of the section with this number. Empty if there are none.
struct str elf_section_at(const struct object *object, uint64_t number);
/// How much further the code lies from the header in memory than in the file. lld makes it a page
/// or more, and other linkers 0.
uint64_t elf_code_skew(const struct object *object);
struct debug_link elf_debug_link(struct object *object);
/// The checksum that a debug link to this file would hold.
uint32_t elf_checksum(const struct object *object);
