#include "base/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/error.h"

enum { SMALLEST_PAGE_SIZE = 4096, HUGE_PAGE_SIZE = 2 * 1024 * 1024 };

/// Large tables are read at random, so huge pages save both faults and address translations. The
/// advice covers all of the block's pages: a mapping that was split could not grow in place.
static void *prefer_huge_pages(void *block, size_t size)
{
#ifdef MADV_HUGEPAGE
    if (size >= HUGE_PAGE_SIZE) {
        size_t before = (uintptr_t)block % SMALLEST_PAGE_SIZE;
        madvise((char *)block - before, before + size + sizeof(size_t), MADV_HUGEPAGE);
    }
#else
    (void)size;
#endif
    return block;
}

void memory_exhausted(void)
{
    fputs("tracegist: out of memory; free some, or read a shorter recording\n", stderr);
    _Exit(ERROR_SYSTEM);
}

void *memory_allocate(size_t count, size_t item_size)
{
    void *block = calloc(count == 0 ? 1 : count, item_size == 0 ? 1 : item_size);
    if (block == NULL) {
        memory_exhausted();
    }
    return prefer_huge_pages(block, count * item_size);
}

void *memory_allocate_written(size_t count, size_t item_size)
{
    volatile char *block = memory_allocate(count, item_size);
    for (size_t offset = 0; offset < count * item_size; offset += SMALLEST_PAGE_SIZE) {
        block[offset] = 0;
    }
    return (void *)block;
}

void *memory_resize(void *block, size_t count, size_t item_size)
{
    size_t size = 0;
    if (__builtin_mul_overflow(count, item_size, &size)) {
        memory_exhausted();
    }
    void *resized = realloc(block, size == 0 ? 1 : size);
    if (resized == NULL) {
        memory_exhausted();
    }
    return prefer_huge_pages(resized, size);
}

void memory_free(void *block)
{
    free(block);
}

void memory_release(void *variable)
{
    void *block = NULL;
    memcpy(&block, variable, sizeof block);
    free(block);
}
