#include "vulkan/injector/handle_map.h"

#include <search.h>
#include <stdlib.h>

typedef struct item {
    uint64_t handle;
    uint64_t value[];
} item;

static int compare(const void *left, const void *right)
{
    uint64_t a = ((const item *)left)->handle;
    uint64_t b = ((const item *)right)->handle;
    return (a > b) - (a < b);
}

static item *find(const ul_handle_map *map, uint64_t handle)
{
    const item wanted = {handle};
    item *const *node = (item *const *)tfind(&wanted, &map->root, compare);
    return node ? *node : NULL;
}

void *ul_handle_map_find(const ul_handle_map *map, uint64_t handle)
{
    item *found = find(map, handle);
    return found ? found->value : NULL;
}

void *ul_handle_map_add(ul_handle_map *map, uint64_t handle, size_t size)
{
    void *known = ul_handle_map_find(map, handle);
    if (known)
        return known;
    item *added = calloc(1, sizeof *added + size);
    if (!added)
        return NULL;
    added->handle = handle;
    if (tsearch(added, &map->root, compare))
        return added->value;
    free(added);
    return NULL;
}

void ul_handle_map_remove(ul_handle_map *map, uint64_t handle)
{
    item *found = find(map, handle);
    if (found)
        tdelete(found, &map->root, compare);
    free(found);
}

void ul_handle_map_clear(ul_handle_map *map, void (*finish)(void *value))
{
    while (map->root) {
        item *top = *(item **)map->root;
        if (finish)
            finish(top->value);
        ul_handle_map_remove(map, top->handle);
    }
}
