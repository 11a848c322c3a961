// ELF files, with their compressed sections and debug links.
#include "objects.h"
#include "symbol/elf.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose the name
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str bytes = {(const char *)data, size};
    struct error err = {0};
    CLEANUP(object_deinit) struct object object = {0};
    if (elf_detect(bytes) && object_init_bytes(&object, "fuzz", bytes, 0, &err)) {
        touch(elf_debug_link(&object).name);
        elf_code_skew(&object);
        exercise(&object);
    }
    return 0;
}
