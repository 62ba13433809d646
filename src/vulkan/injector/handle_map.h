/* A few bytes kept for each Vulkan object of some kind. The caller does the locking. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Empty when zeroed. */
typedef struct ul_handle_map {
    void *root;
} ul_handle_map;

/* What is kept for `handle`, or NULL. */
void *ul_handle_map_find(const ul_handle_map *map, uint64_t handle);

/* What is kept for `handle`, made of `size` zero bytes if it is new. NULL when out of memory. */
void *ul_handle_map_add(ul_handle_map *map, uint64_t handle, size_t size);

void ul_handle_map_remove(ul_handle_map *map, uint64_t handle);

/* Empties the map. `finish`, unless NULL, sees each value first. */
void ul_handle_map_clear(ul_handle_map *map, void (*finish)(void *value));
