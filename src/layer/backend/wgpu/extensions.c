/* What the layer needs from wgpu.h. */
#include "layer/backend/adapters.h"
#include "layer/backend/ticket.h"

#include <stdlib.h>

/* The backend takes no capacity, and adapters come and go during a reset, so counting them first
 * would not make a smaller array safe. */
enum {
    MOST_ADAPTERS = 1024
};

ul_adapter_list ul_list_chosen_adapters(WGPUInstance instance,
                                        const WGPUInstanceEnumerateAdapterOptions *options)
{
    ul_adapter_list list = {.adapters = (WGPUAdapter *)malloc(MOST_ADAPTERS * sizeof(WGPUAdapter))};
    if (list.adapters)
        list.count = ul_gpu.InstanceEnumerateAdapters(instance, options, list.adapters);
    return list;
}

ul_adapter_list ul_list_adapters(WGPUInstance instance, const WGPURequestAdapterOptions *options,
                                 ul_adapter_kinds kinds)
{
    (void)options;
    const WGPUInstanceEnumerateAdapterOptions chosen = {
        .backends = kinds == UL_ONLY_OPENGL ? WGPUInstanceBackend_GL : WGPUInstanceBackend_Primary};
    return ul_list_chosen_adapters(instance, kinds == UL_ALL_ADAPTERS ? NULL : &chosen);
}

uint64_t ul_backend_submit(WGPUQueue queue, size_t count, const WGPUCommandBuffer *commands,
                           uint64_t last_index)
{
    (void)last_index;
    return ul_gpu.QueueSubmitForIndex(queue, count, commands);
}

ul_ticket *ul_backend_fence(WGPUDevice device, WGPUQueue queue)
{
    (void)device;
    return ul_ticket_for_work(queue);
}

bool ul_backend_poll(WGPUDevice device, WGPUQueue queue, ul_progress *progress, uint64_t *index)
{
    (void)queue, (void)progress;
    /* The backend returns a one-byte bool, and leaves the rest of the WGPUBool undefined. */
    bool idle = (uint8_t)ul_gpu.DevicePoll(device, false, NULL);
    if (!idle)
        *index = 0;
    return idle;
}

bool ul_backend_wait(WGPUDevice device, const ul_progress *progress, uint64_t index,
                     uint64_t nanoseconds)
{
    (void)progress, (void)nanoseconds;
    ul_gpu.DevicePoll(device, index != 0, index ? &index : NULL);
    return true;
}

ul_binding_arrays ul_backend_binding_arrays(const WGPUChainedStruct *link)
{
    if ((uint32_t)link->sType != WGPUSType_BindGroupEntryExtras)
        return (ul_binding_arrays){0};
    const WGPUBindGroupEntryExtras *extras = (const WGPUBindGroupEntryExtras *)link;
    return (ul_binding_arrays){extras->buffers, extras->textureViews, extras->bufferCount,
                               extras->textureViewCount};
}

WGPUStringView ul_backend_glsl_text(const WGPUChainedStruct *link, size_t index)
{
    const WGPUShaderSourceGLSL *glsl = (const WGPUShaderSourceGLSL *)link;
    if ((uint32_t)link->sType != WGPUSType_ShaderSourceGLSL || index > glsl->defineCount)
        return (WGPUStringView){0};
    WGPUStringView text = index ? glsl->defines[index - 1].value : glsl->code;
    return text.data ? text : (WGPUStringView){"", 0};
}

uint64_t ul_backend_bytes_per_query(const WGPUQuerySetDescriptor *descriptor)
{
    if ((uint32_t)descriptor->type == WGPUNativeQueryType_PipelineStatistics)
        for (const WGPUChainedStruct *link = descriptor->nextInChain; link; link = link->next) {
            if ((uint32_t)link->sType != WGPUSType_QuerySetDescriptorExtras)
                continue;
            const WGPUQuerySetDescriptorExtras *extras = (const WGPUQuerySetDescriptorExtras *)link;
            unsigned named = 0;
            for (size_t i = 0; i < extras->pipelineStatisticCount; i++)
                named |= 1U << (extras->pipelineStatistics[i] & 31U);
            return sizeof(uint64_t) * (uint64_t)__builtin_popcount(named);
        }
    return sizeof(uint64_t);
}
