/* Finds a layer's record from a dispatchable Vulkan handle, with no lock. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* Slots are reused and never freed, so that readers can walk them while others come and go. */
typedef struct ul_registry_slot {
    const void *_Atomic handle; /* NULL while vacant. */
    const void *_Atomic key;
    void *record;
    struct ul_registry_slot *next;
} ul_registry_slot;

typedef struct ul_registry {
    pthread_mutex_t writing;
    ul_registry_slot *_Atomic first;
} ul_registry;

/* False when out of memory. */
bool ul_registry_add(ul_registry *registry, const void *handle, void *record);

/* `handle` is the one that was added, or a dispatchable child of it. */
static inline void *ul_registry_find(ul_registry *registry, const void *handle)
{
    /* The loader starts every dispatchable object with its dispatch table, which children share. */
    const void *key = *(const void *const *)handle;
    void *parent = NULL;
    for (ul_registry_slot *slot = registry->first; slot; slot = slot->next) {
        if (slot->handle == handle)
            return slot->record;
        if (slot->key == key)
            parent = slot->record;
    }
    return parent;
}

/* Returns the record that was removed. */
void *ul_registry_remove(ul_registry *registry, const void *handle);
