// The body of an importer's fuzz target. It skips detection, so that every input reaches the
// reader.
#pragma once

#include "format/importer.h"
#include "fuzz.h"
#include "profile/link.h"

/// Any bytes either fail with a message, or give a sound profile.
static inline int fuzz_importer(const struct importer *importer, const uint8_t *data, size_t size)
{
    struct error err = {0};
    CLEANUP(source_deinit) struct source source = {0};
    CLEANUP(profile_deinit) struct profile profile;
    profile_init(&profile);
    profile_add_origin(&profile, "fuzz", importer->name);
    struct stream *stream = stream_create_memory((struct str){(const char *)data, size}, NULL);
    bool ok = source_init_stream(&source, "fuzz", stream, &err);
    if (ok) {
        importer->detect(&source);
        ok = importer->read(&source, &(struct import_options){.wants = WANT_ALLOCATIONS}, &profile,
                            &err) &&
             profile_link(&profile, &err);
    }
    assert(ok ? profile_check(&profile, &err) : err.kind == ERROR_INPUT && err.message[0] != '\0');
    return 0;
}
