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

/* Only listing an OpenGL adapter, and releasing it, takes as long as a third of a recovery. */
typedef enum ul_adapter_kinds {
    UL_ALL_ADAPTERS,
    UL_ALL_BUT_OPENGL,
    UL_ONLY_OPENGL
} ul_adapter_kinds;

static inline bool ul_is_opengl(const ul_identity *identity)
{
    return identity->backend == WGPUBackendType_OpenGL ||
           identity->backend == WGPUBackendType_OpenGLES;
}

/* Empty when memory is short. Without ul_quirk.lists_adapters, it only has room for one.
 * `options` are the program's, for what they say of how an adapter is to behave. */
ul_adapter_list ul_list_adapters(WGPUInstance instance, const WGPURequestAdapterOptions *options,
                                 ul_adapter_kinds kinds);
#ifdef UL_HAS_InstanceEnumerateAdapters
ul_adapter_list ul_list_chosen_adapters(WGPUInstance instance,
                                        const WGPUInstanceEnumerateAdapterOptions *options);
#endif
void ul_adapter_list_free(ul_adapter_list *list);

/* A new reference, or NULL. */
WGPUAdapter ul_find_adapter(WGPUInstance instance, const WGPURequestAdapterOptions *options,
                            const ul_identity *identity);
