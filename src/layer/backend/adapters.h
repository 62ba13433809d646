/* Telling the backend's adapters apart, across instances. */
#pragma once

#include "layer/backend/backend.h"

typedef struct ul_identity {
    WGPUBackendType backend;
    WGPUAdapterType type;
    uint32_t vendor, device;
    char name[128];
} ul_identity;

typedef struct ul_adapter_list {
    WGPUAdapter *adapters; /* Set one to NULL to take it. */
    size_t count;
} ul_adapter_list;

ul_identity ul_identify(WGPUAdapter adapter);
bool ul_identity_equals(const ul_identity *a, const ul_identity *b);

/* Empty when memory is short. Without ul_quirk.lists_adapters, it only has room for one. */
ul_adapter_list ul_list_adapters(WGPUInstance instance);
#ifdef UL_HAS_InstanceEnumerateAdapters
ul_adapter_list ul_list_chosen_adapters(WGPUInstance instance,
                                        const WGPUInstanceEnumerateAdapterOptions *options);
#endif
void ul_adapter_list_free(ul_adapter_list *list);

/* A new reference, or NULL. */
WGPUAdapter ul_find_adapter(WGPUInstance instance, const ul_identity *identity);
