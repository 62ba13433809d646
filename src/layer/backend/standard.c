/* For a backend with none of wgpu.h's extensions. */
#include "layer/backend/backend.h"

#ifndef UL_HAS_GetVersion

ul_binding_arrays ul_backend_binding_arrays(const WGPUChainedStruct *link)
{
    (void)link;
    return (ul_binding_arrays){0};
}

WGPUStringView ul_backend_glsl_text(const WGPUChainedStruct *link, size_t index)
{
    (void)link, (void)index;
    return (WGPUStringView){0};
}

uint64_t ul_backend_bytes_per_query(const WGPUQuerySetDescriptor *descriptor)
{
    (void)descriptor;
    return sizeof(uint64_t);
}

#endif
