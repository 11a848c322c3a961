#include "base/array.h"

#include <stdlib.h>
#include <string.h>

#include "base/attributes.h"
#include "base/memory.h"

struct any_array {
    ARRAY_FIELDS(void);
};

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    size_t doubled = LARGER(*capacity * 2, 8);
    *capacity = LARGER(doubled, wanted);
    return memory_resize(items, *capacity, item_size);
}

void array_zero_to(void *items, size_t *count, size_t wanted, size_t item_size)
{
    if (wanted > *count) {
        memset((char *)items + *count * item_size, 0, (wanted - *count) * item_size);
        *count = wanted;
    }
}

void array_sort(void *items, size_t count, size_t item_size,
                int (*compare)(const void *, const void *))
{
    if (count > 1) {
        qsort(items, count, item_size, compare);
    }
}

void array_deinit(void *array)
{
    memory_release(array);
    memset(array, 0, sizeof(struct any_array));
}
