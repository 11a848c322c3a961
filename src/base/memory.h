// The only callers of the C allocator. When memory runs out, the process ends with status 4, so
// no caller checks for NULL. Readers check counts from a file before they allocate.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MEMORY_PREPARED_BYTES = 64 * 1024 };

/// Returns `count` zeroed items, never NULL.
void *memory_allocate(size_t count, size_t item_size) __attribute__((returns_nonnull));
/// The same, for a large table that is read before it is written. Fresh pages that are read first
/// fault twice; this writes them once.
void *memory_allocate_written(size_t count, size_t item_size) __attribute__((returns_nonnull));
/// Has the system map the pages of a range that is about to be written, which is cheaper than a
/// fault for each. Returns false where it cannot, and below MEMORY_PREPARED_BYTES.
bool memory_prepare(void *start, size_t size);
/// Resizes a block. Added bytes are not zeroed.
void *memory_resize(void *block, size_t count, size_t item_size) __attribute__((returns_nonnull));
void memory_free(void *block);
/// For CLEANUP: frees the block that the pointer at `variable` points to.
void memory_release(void *variable);
/// Ends the process as a failed allocation does. For tables that outgrow their 32-bit ids.
_Noreturn void memory_exhausted(void);
