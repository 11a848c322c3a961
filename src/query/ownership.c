#include "query/ownership.h"

#include "base/memory.h"
#include "base/number.h"
#include "query/names.h"
#include "query/runtime_blocks.h"

// clang-format off
static const char *const system_folders[] = {
    "/usr/lib/", "/usr/libexec/", "/usr/bin/", "/usr/sbin/", "/bin/", "/sbin/", "/System/Library/",
    "/System/DriverKit/", "/System/iOSSupport/", "/System/Cryptexes/", "/System/Applications/",
    "/System/Volumes/Preboot/", "/private/preboot/", "/Library/Apple/", "/Developer/",
    "/Library/Developer/", "/System/Developer/", "/lib/", "/lib32/", "/lib64/", "/usr/lib32/",
    "/usr/lib64/", "[", NULL};

/// For inputs that give a module's name but not its path: what such names start with...
static const char *const system_module_starts[] = {
    "libsystem_", "libSystem.", "libdyld.", "libobjc.", "libswift", "libdispatch.", "libc++",
    "libxpc.", "libcorecrypto.", "libicucore.", "libcommonCrypto.", "libsqlite3.dylib",
    "libnetwork.", "libunwind.", "libcompression.", "libAccessibility.", "libc.so", "libc-2.",
    "libm.so", "libm-2.", "libpthread", "libdl.so", "librt.so", "libstdc++", "libgcc_s", "ld-linux",
    "ld-musl", "ld-2.", "linux-vdso", "kernel.release", "[", NULL};

/// ...and whole names.
static const char *const system_modules[] = {
    "dyld", "dyld_sim", "kernel", "vmlinux", "Foundation", "CoreFoundation", "UIKit", "UIKitCore",
    "UIFoundation", "AppKit", "SwiftUI", "SwiftUICore", "AttributeGraph", "Combine", "QuartzCore",
    "CoreGraphics", "CoreText", "CoreData", "CoreImage", "CoreVideo", "CoreMedia", "CoreAudio",
    "CoreServices", "CoreAutoLayout", "CoreUI", "CFNetwork", "Network", "GraphicsServices",
    "FrontBoardServices", "BaseBoard", "HIToolbox", "SkyLight", "IOKit", "IOSurface", "ImageIO",
    "Metal", "Security", "AVFoundation", "AudioToolbox", "LaunchServices", NULL};

/// What compilers and runtimes link into a program.
static const char *const runtime_starts[] = {
    "DYLD-STUB$$", "symbol stub for: ", "swift_", "_swift_", "__swift_", "swift::", "objc_",
    "_objc_", "outlined ", "_OUTLINED_FUNCTION_", "OUTLINED_FUNCTION_", "__rust_", "__rdl_",
    "__rustc::", "__libc_", "__cxa_", "__gnu_cxx::", "std::", "hashbrown::", "runtime.", NULL};

/// Rust's `core` and `alloc`. The bare crate names are common C++ namespaces too.
static const char *const rust_library_starts[] = {
    "core::array::", "core::cell::", "core::char::", "core::clone::", "core::cmp::",
    "core::convert::", "core::fmt::", "core::hash::", "core::hint::", "core::intrinsics::",
    "core::iter::", "core::mem::", "core::num::", "core::ops::", "core::option::", "core::panic",
    "core::ptr::", "core::result::", "core::slice::", "core::str::", "core::sync::atomic::",
    "core::time::Duration::", "core::f32::", "core::f64::",
    "alloc::alloc::", "alloc::borrow::", "alloc::boxed::", "alloc::collections::", "alloc::fmt::",
    "alloc::raw_vec::", "alloc::rc::", "alloc::slice::", "alloc::str::", "alloc::string::",
    "alloc::sync::", "alloc::vec::", NULL};

static const char *const rust_closure_shims[] = {"<F as alloc::boxed::", "<F as core::", NULL};

static const char *const toolchain_namespaces[] = {
    "std", "core", "alloc", "hashbrown", "test", "proc_macro", "compiler_builtins", "panic_unwind",
    "__gnu_cxx", "__cxxabiv1", "__rustc", NULL};

static const char *const toolchain_starts[] = {
    "/rustc/", "/rust/deps/", "/usr/include/", "/usr/lib/gcc/", "/usr/lib/llvm", "/usr/lib/clang/",
    "/usr/lib/go", "/usr/local/go/src/", "/Library/Developer/CommandLineTools/", "library/core/",
    "library/std/", "library/alloc/", NULL};

static const char *const toolchain_parts[] = {
    "/rustlib/src/", ".xctoolchain/", ".sdk/usr/", ".sdk/System/", "/include/c++/",
    "/stdlib/public/", NULL};
// clang-format on

static bool is_one_of(struct str text, const char *const *names)
{
    for (; *names != NULL; names++) {
        if (str_is(text, *names)) {
            return true;
        }
    }
    return false;
}

bool ownership_is_system_path(struct str path)
{
    // A simulator keeps a whole system under the first, and Xcode a device's under the second.
    return str_contains(path, "/RuntimeRoot/") || str_contains(path, " DeviceSupport/") ||
           str_starts_with_any(path, system_folders) ||
           (str_starts_with(path, "/Applications/Xcode") && str_contains(path, ".app/Contents/"));
}

bool ownership_is_toolchain_source(struct str path)
{
    return str_starts_with_any(path, toolchain_starts) || str_contains_any(path, toolchain_parts);
}

/// Rust writes a method of a trait as "<Type as Trait>::method".
static struct str skip_type_syntax(struct str name)
{
    while (str_take_prefix(&name, "<") || str_take_prefix(&name, "&") ||
           str_take_prefix(&name, "mut ")) {
    }
    return name;
}

/// The name of a C++ function template starts with its return type.
static struct str skip_return_type(struct str name)
{
    size_t start = 0;
    int64_t depth = 0;
    for (size_t i = 0; i < name.length; i++) {
        char c = name.chars[i];
        if (depth == 0 && c == ':' && str_starts_with(str_skip(name, i), "::operator")) {
            return str_skip(name, start);
        }
        if (depth == 0 && c == '(') {
            return i > 0 && name.chars[i - 1] == '>' ? str_skip(name, start) : name;
        }
        depth += (c == '<') - (c == '>');
        start = depth == 0 && c == ' ' ? i + 1 : start;
    }
    return name;
}

/// An export gives a frame the source line of the innermost code that was inlined into it. So a
/// line of the standard library proves nothing about a function in another namespace.
static bool is_in_foreign_namespace(struct str name)
{
    name = skip_type_syntax(name);
    size_t length = 0;
    while (length < name.length && strchr(":<( [", name.chars[length]) == NULL) {
        length++;
    }
    // Rust writes a method of a built-in type as "<u64>::method".
    return str_starts_with(str_skip(name, length), "::") &&
           !str_ends_with(str_head(name, length), ">") &&
           !is_one_of(str_head(name, length), toolchain_namespaces);
}

/// Some recorders end a stack with a marker, or with the null return address of its first frame.
/// And Instruments finds no image for a return address that it left signed, as only Apple's arm64e
/// code signs them.
static bool is_stray_address(const struct function *function, struct str name)
{
    uint64_t address = 0;
    if (!number_parse_hex(name, &address)) {
        return false;
    }
    bool is_signed = function->module.index == 0 && address >> 48 != 0 && address >> 48 != 0xFFFF;
    return is_signed || address <= 1 || address >= UINT64_MAX - 1;
}

enum trait {
    TRAIT_OWN_SOURCE = 1,
    TRAIT_TOOLCHAIN_SOURCE = 2,
    TRAIT_HAS_PATH = 4,
    TRAIT_SYSTEM_PATH = 8,
    TRAIT_KERNEL = 16,
    TRAIT_CHILD = 32, // It is in the executable of a child of the target.
};

static bool is_runtime(const struct profile *profile, const struct function *function,
                       uint8_t traits)
{
    struct str name = profile_str(profile, function->name);
    if (function->is_unnamed) {
        return is_stray_address(function, name);
    }
    if ((traits & TRAIT_OWN_SOURCE) != 0) {
        return false;
    }
    name = str_contains(name, "::") ? skip_return_type(name) : name;
    return ((traits & TRAIT_TOOLCHAIN_SOURCE) != 0 && !is_in_foreign_namespace(name)) ||
           str_starts_with_any(skip_type_syntax(name), runtime_starts) ||
           str_starts_with_any(skip_type_syntax(name), rust_library_starts) ||
           str_starts_with_any(name, rust_closure_shims) || str_is(name, "_start") ||
           str_ends_with(name, "@plt");
}

static bool is_target(const struct selection *selection, string_id module)
{
    const struct profile *profile = selection->profile;
    struct str name = profile_str(profile, module);
    bool has_target = false;
    for (size_t i = 0; i < selection->parts.count; i++) {
        const struct conditions *conditions = &selection->parts.items[i].run->conditions;
        has_target |= conditions->target_name.index != 0;
        if (module.index == conditions->target_name.index ||
            str_equal(name, str_base_name(profile_str(profile, conditions->target_path)))) {
            return true;
        }
    }
    return (!has_target || selection->query->processes.count > 0) &&
           module.index == profile->processes.items[selection->heaviest_process.index].name.index;
}

static bool is_in_system_module(const struct selection *selection, const struct function *function,
                                uint8_t traits)
{
    struct str module = profile_str(selection->profile, function->module);
    bool is_system = (traits & TRAIT_HAS_PATH) != 0
                         ? (traits & TRAIT_SYSTEM_PATH) != 0
                         : str_starts_with_any(module, system_module_starts) ||
                               is_one_of(module, system_modules);
    return (traits & TRAIT_KERNEL) != 0 || str_starts_with(module, "libtracegist-") ||
           (is_system && (traits & TRAIT_CHILD) == 0 && !is_target(selection, function->module));
}

/// Go can live anywhere. Its own code gives the folder away: "ROOT/src/", or nothing.
static struct str find_go_library(const struct profile *profile)
{
    for (size_t i = 1; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        struct str path = profile_str(profile, frame->file);
        if (str_ends_with(path, ".go") || str_ends_with(path, ".s")) {
            struct str folder = str_head(path, path.length - str_base_name(path).length);
            string_id name = profile->functions.items[frame->function.index].name;
            if (str_starts_with(profile_str(profile, name), "runtime.") &&
                str_take_suffix(&folder, "runtime/") && str_ends_with(folder, "/src/")) {
                return folder;
            }
        }
    }
    return STR("");
}

/// Built with -trimpath, Go's runtime has paths such as "runtime/proc.go".
static bool is_go_library(struct str path, struct str library)
{
    return (library.length > 0 && str_equal(str_head(path, library.length), library)) ||
           (str_starts_with(path, "runtime/") &&
            (str_ends_with(path, ".go") || str_ends_with(path, ".s")));
}

/// Returns the traits of each function, gathered from its frames.
static uint8_t *gather_traits(const struct profile *profile)
{
    uint8_t *traits = memory_allocate(profile->functions.count, 1);
    CLEANUP(memory_release) uint8_t *of_image = memory_allocate(profile->images.count, 1);
    CLEANUP(memory_release)
    uint8_t *of_file = memory_allocate(string_table_size(&profile->strings), 1);
    CLEANUP(memory_release)
    bool *is_child = memory_allocate(string_table_size(&profile->strings), 1);
    for (size_t i = 1; i < profile->processes.count; i++) {
        is_child[profile->processes.items[i].name.index] |=
            profile->processes.items[i].is_child_of_target;
    }
    for (size_t i = 1; i < profile->images.count; i++) {
        struct str path = profile_str(profile, profile->images.items[i].path);
        if (str_contains(path, "/")) {
            of_image[i] = TRAIT_HAS_PATH | (ownership_is_system_path(path) ? TRAIT_SYSTEM_PATH : 0);
            of_image[i] |= is_child[profile->images.items[i].name.index] ? TRAIT_CHILD : 0;
        }
    }
    struct str go_library = find_go_library(profile);
    for (size_t i = 1; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        uint8_t *file = &of_file[frame->file.index];
        struct str path = profile_str(profile, frame->file);
        if (*file == 0 && path.length > 0 && !str_ends_with(path, "<compiler-generated>")) {
            *file = ownership_is_toolchain_source(path) || is_go_library(path, go_library)
                        ? TRAIT_TOOLCHAIN_SOURCE
                        : TRAIT_OWN_SOURCE;
        }
        traits[frame->function.index] |=
            (uint8_t)(*file | of_image[frame->image.index] |
                      ((frame->flags & FRAME_KERNEL) != 0 ? TRAIT_KERNEL : 0));
    }
    return traits;
}

static bool match_modules(const struct profile *profile, const char *option,
                          struct text_list patterns, bool *matched, struct error *err)
{
    for (size_t i = 0; i < patterns.count; i++) {
        if (!names_match_modules(profile, option, patterns.items[i], matched, err)) {
            return false;
        }
    }
    return true;
}

bool ownership_find(const struct selection *selection, bool *is_system, struct error *err)
{
    const struct profile *profile = selection->profile;
    CLEANUP(memory_release) bool *is_own = memory_allocate(profile->functions.count, sizeof(bool));
    if (!match_modules(profile, "--own", selection->query->own_modules, is_own, err) ||
        !match_modules(profile, "--system", selection->query->system_modules, is_system, err)) {
        return false;
    }
    CLEANUP(memory_release) uint8_t *traits = gather_traits(profile);
    for (size_t i = 1; i < profile->functions.count; i++) {
        const struct function *function = &profile->functions.items[i];
        is_system[i] |= is_in_system_module(selection, function, traits[i])
                            ? !is_own[i]
                            : is_runtime(profile, function, traits[i]);
        is_system[i] |= metric_is_memory(selection->query->metric) && !is_own[i] &&
                        runtime_is_allocator(profile, function);
    }
    return true;
}
