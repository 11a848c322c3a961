#include "os/xctrace.h"

#include "os/process.h"

bool xctrace_find(struct argv *argv)
{
    CLEANUP(buffer_deinit) struct buffer path = {0};
    if (!program_find("xctrace", &path)) {
        if (!program_find("xcrun", &path)) {
            return false;
        }
        ARRAY_PUSH(argv, "xcrun");
    }
    ARRAY_PUSH(argv, "xctrace");
    return true;
}
