#include "vulkan/chain/registry.h"

#include <stdlib.h>

static ul_registry_slot *slot_of(ul_registry *registry, const void *handle)
{
    ul_registry_slot *slot = registry->first;
    while (slot && slot->handle != handle)
        slot = slot->next;
    return slot;
}

bool ul_registry_add(ul_registry *registry, const void *handle, void *record)
{
    const void *key = *(const void *const *)handle;
    pthread_mutex_lock(&registry->writing);
    /* The loader may reuse the table of a device that the guard has yet to destroy. That one can
     * still be found by its own handle. */
    for (ul_registry_slot *old = registry->first; old; old = old->next)
        if (old->key == key)
            old->key = NULL;

    ul_registry_slot *slot = slot_of(registry, NULL);
    if (!slot && (slot = calloc(1, sizeof *slot))) {
        slot->next = registry->first;
        registry->first = slot;
    }
    if (slot) {
        slot->record = record;
        slot->handle = handle;
        slot->key = key;
    }
    pthread_mutex_unlock(&registry->writing);
    return slot != NULL;
}

void *ul_registry_remove(ul_registry *registry, const void *handle)
{
    pthread_mutex_lock(&registry->writing);
    ul_registry_slot *slot = slot_of(registry, handle);
    void *record = slot ? slot->record : NULL;
    if (slot) {
        slot->record = NULL;
        slot->key = NULL;
        slot->handle = NULL;
    }
    pthread_mutex_unlock(&registry->writing);
    return record;
}
