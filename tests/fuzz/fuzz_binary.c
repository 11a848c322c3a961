// Whatever opens as Mach-O or ELF can be described and verified.
#include "format/binary/describe.h"
#include "fuzz.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose the name
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err = {0};
    CLEANUP(object_deinit) struct object object = {0};
    CLEANUP(binary_deinit) struct binary binary = {0};
    if (object_init_bytes(&object, "fuzz", (struct str){(const char *)data, size}, 0, &err)) {
        ARRAY_EXTEND(&binary.slices, 1);
        struct binary_slice *slice = &binary.slices.items[0];
        describe_object(&binary, &object, slice);
        verify_object(&binary, &object, &slice->census);
        assert(slice->census.problem_count >= slice->census.problems.count);
        assert(!object.is_cut_off || slice->census.problem_count > 0);
    }
    return 0;
}
