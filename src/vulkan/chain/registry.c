#include "vulkan/chain/registry.h"

#include <stdlib.h>

/* The loader starts every dispatchable object with its dispatch table, which children share. */
static const void *key_of(const void *handle)
{
    return *(const void *const *)handle;
}

static ul_registry_slot *slot_with(ul_registry *registry, const void *key)
{
    ul_registry_slot *slot = registry->first;
    while (slot && slot->key != key)
        slot = slot->next;
    return slot;
}

bool ul_registry_add(ul_registry *registry, const void *handle, void *record)
{
    pthread_mutex_lock(&registry->writing);
    ul_registry_slot *slot = slot_with(registry, NULL);
    if (!slot) {
        slot = calloc(1, sizeof *slot);
        if (slot) {
            slot->next = registry->first;
            registry->first = slot;
        }
    }
    if (slot) {
        slot->record = record;
        slot->key = key_of(handle);
    }
    pthread_mutex_unlock(&registry->writing);
    return slot != NULL;
}

void *ul_registry_find(ul_registry *registry, const void *handle)
{
    ul_registry_slot *slot = slot_with(registry, key_of(handle));
    return slot ? slot->record : NULL;
}

void *ul_registry_remove(ul_registry *registry, const void *handle)
{
    void *record = NULL;
    pthread_mutex_lock(&registry->writing);
    ul_registry_slot *slot = slot_with(registry, key_of(handle));
    if (slot) {
        record = slot->record;
        slot->record = NULL;
        slot->key = NULL;
    }
    pthread_mutex_unlock(&registry->writing);
    return record;
}
