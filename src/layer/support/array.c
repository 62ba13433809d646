#include "layer/support/array.h"

#include <stdlib.h>
#include <string.h>

bool ul_array_grow(ul_array *array, size_t item_size)
{
    size_t capacity = array->capacity ? array->capacity * 2 : 4;
    void *items = realloc(array->lent ? NULL : array->items, capacity * item_size);
    if (!items)
        return false;
    if (array->lent)
        memcpy(items, array->items, array->count * item_size);
    *array = (ul_array){.items = items, .count = array->count, .capacity = capacity};
    return true;
}

void ul_array_free(ul_array *array)
{
    if (!array->lent)
        free(array->items);
    *array = (ul_array){0};
}
