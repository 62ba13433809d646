#include "layer/backend/adapters.h"

#include <stdio.h>
#include <stdlib.h>

ul_identity ul_identify(WGPUAdapter adapter)
{
    WGPUAdapterInfo info = {0};
    if (ul_gpu.AdapterGetInfo(adapter, &info) != WGPUStatus_Success)
        return (ul_identity){0};
    ul_identity identity = {.backend = info.backendType,
                            .type = info.adapterType,
                            .vendor = info.vendorID,
                            .device = info.deviceID};
    (void)snprintf(identity.name, sizeof identity.name, "%.*s", UL_PRINT_TEXT(info.device));
    ul_gpu.AdapterInfoFreeMembers(info);
    return identity;
}

bool ul_identity_equals(const ul_identity *a, const ul_identity *b)
{
    return a->backend == b->backend && a->type == b->type && a->vendor == b->vendor &&
           a->device == b->device && strcmp(a->name, b->name) == 0;
}

void ul_adapter_list_free(ul_adapter_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        ul_backend_release(UL_Adapter, list->adapters[i]);
    free((void *)list->adapters);
    *list = (ul_adapter_list){0};
}

WGPUAdapter ul_find_adapter(WGPUInstance instance, const WGPURequestAdapterOptions *options,
                            const ul_identity *identity)
{
    WGPUAdapter found = NULL;
    ul_adapter_list list = ul_list_adapters(
        instance, options, ul_is_opengl(identity) ? UL_ONLY_OPENGL : UL_ALL_BUT_OPENGL);
    for (size_t i = 0; i < list.count && !found; i++) {
        ul_identity candidate = ul_identify(list.adapters[i]);
        if (ul_identity_equals(&candidate, identity)) {
            found = list.adapters[i];
            list.adapters[i] = NULL;
        }
    }
    ul_adapter_list_free(&list);
    return found;
}
