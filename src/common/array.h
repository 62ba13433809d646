/* A growing array. Zero is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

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

/* Makes room for `needed` items in all. False, with nothing changed, when memory is short. */
static inline bool ul_array_reserve(ul_array *array, size_t needed, size_t item_size)
{
    if (needed <= array->capacity)
        return true;
    size_t capacity = array->capacity ? array->capacity * 2 : 4;
    capacity = capacity < needed ? needed : capacity;
    size_t size;
    void *items = __builtin_mul_overflow(capacity, item_size, &size)
                      ? NULL
                      : realloc(array->lent ? NULL : array->items, size);
    if (!items)
        return false;
    if (array->lent)
        memcpy(items, array->items, array->count * item_size);
    *array = (ul_array){.items = items, .count = array->count, .capacity = capacity};
    return true;
}

/* Returns room for one more item, not zeroed, or NULL when memory is short. */
static inline void *ul_array_push(ul_array *array, size_t item_size)
{
    if (__builtin_expect(array->count == array->capacity, 0) &&
        !ul_array_reserve(array, array->count + 1, item_size))
        return NULL;
    return (char *)array->items + array->count++ * item_size;
}

static inline size_t ul_array_own_bytes(const ul_array *array, size_t item_size)
{
    return array->lent ? 0 : array->capacity * item_size;
}

static inline void ul_array_free(ul_array *array)
{
    if (!array->lent)
        free(array->items);
    *array = (ul_array){0};
}
