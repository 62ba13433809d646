#include "layer/support/array.h"

#include <stdlib.h>

bool ul_array_grow(ul_array *array, size_t item_size)
{
    size_t capacity = array->capacity ? array->capacity * 2 : 4;
    void *items = realloc(array->items, capacity * item_size);
    if (!items)
        return false;
    array->items = items;
    array->capacity = capacity;
    return true;
}

void ul_array_free(ul_array *array)
{
    free(array->items);
    *array = (ul_array){0};
}
