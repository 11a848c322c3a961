// Names the addresses of one image, from DWARF, a debug map or a symbol table. It reads only what
// the addresses need, so making one is cheap.
#pragma once

#include "base/warning.h"
#include "symbol/object.h"

/// The strings last as long as the symbolizer. They come from a file, and may be any bytes.
struct source_frame {
    struct str function; // Demangled. Empty if unknown.
    struct str file;     // The whole path. Empty if unknown.
    uint32_t line;       // 0 if unknown, or made by the compiler.
};

/// What is known about an address. A zeroed value is ready; reuse it for many addresses.
struct location {
    /// Innermost first. All but the last are inlined, and each later frame's line is that of the
    /// call. Empty if the address has neither a name nor a line.
    ARRAY(struct source_frame) frames;
    bool has_start;  // Also for a stripped function whose bounds are known.
    uint64_t offset; // From the start of the function, or of its part, if `has_start`.
};

enum symbol_quality { SYMBOLS_NONE, SYMBOLS_TABLE, SYMBOLS_DEBUG_MAP, SYMBOLS_DWARF };

struct symbolizer;

/// Takes over `object`, a binary or a debug file, and zeroes it. Damage that lookups meet becomes a
/// warning in `warnings`, which must outlive the symbolizer.
struct symbolizer *symbolizer_create(struct object *object, struct warning_list *warnings);
/// Takes over another file of the same build, such as the binary's dSYM.
void symbolizer_add(struct symbolizer *symbolizer, struct object *object);
/// Takes over the file that .gnu_debugaltlink names, in which dwz put what several files share.
void symbolizer_add_supplement(struct symbolizer *symbolizer, struct object *object);
/// NULL is allowed.
void symbolizer_destroy(struct symbolizer *symbolizer);

/// The object that the symbolizer was created with.
const struct object *symbolizer_object(const struct symbolizer *symbolizer);
/// The object with the best symbols.
struct object *symbolizer_best_object(struct symbolizer *symbolizer);
enum symbol_quality symbolizer_quality(const struct symbolizer *symbolizer);
enum symbol_quality object_symbol_quality(const struct object *object);

/// Looks up a link-time address, exactly as given. Returns whether `out` has frames.
bool symbolizer_lookup(struct symbolizer *symbolizer, uint64_t address, struct location *out);
/// The same for an address in a process that has the image's header at `load_address`. It drops
/// pointer authentication and the Thumb bit, and looks a return address up one byte earlier, in its
/// call. `offset` still counts to the address itself, as in Apple's reports.
bool symbolizer_lookup_loaded(struct symbolizer *symbolizer, uint64_t address,
                              uint64_t load_address, bool is_return_address, struct location *out);
void location_deinit(struct location *location);
