/* A growable array. Zero is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct ul_array {
    void *items;
    size_t count, capacity;
    bool lent; /* `items` is not its own to free. */
} ul_array;

#define UL_COUNT(array) (sizeof(array) / sizeof *(array))
/* An empty array that starts out in `room`. */
#define UL_ARRAY_IN(room) ((ul_array){.items = (room), .capacity = UL_COUNT(room), .lent = true})
#define UL_ARRAY_AT(type, array, index) (((type *)(array)->items)[index])
/* NOLINTBEGIN(bugprone-macro-parentheses): an argument is declared. */
#define UL_ARRAY_EACH(type, item, array)                                                           \
    for (type *item = (array)->items; (item) && (item) < (type *)(array)->items + (array)->count;  \
         (item)++)
/* NOLINTEND(bugprone-macro-parentheses) */

bool ul_array_grow(ul_array *array, size_t item_size);
void ul_array_free(ul_array *array);

static inline size_t ul_array_own_bytes(const ul_array *array, size_t item_size)
{
    return array->lent ? 0 : array->capacity * item_size;
}

/* Returns room for one more item, or NULL when memory is short. */
static inline void *ul_array_push(ul_array *array, size_t item_size)
{
    if (array->count == array->capacity && !ul_array_grow(array, item_size))
        return NULL;
    return (char *)array->items + array->count++ * item_size;
}
