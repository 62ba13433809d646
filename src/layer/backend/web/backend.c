#include "layer/backend/adapters.h"
#include "layer/backend/ticket.h"

#include <stdlib.h>

bool ul_backend_load(void)
{
    return ul_bindings_are_named;
}

WGPUInstance ul_backend_create_instance(const WGPUInstanceDescriptor *descriptor)
{
    return ul_gpu.CreateInstance(descriptor);
}

bool ul_backend_holds_commands(WGPUInstance instance)
{
    (void)instance;
    return false;
}

/* A canvas takes any usage that its format does, and the bindings list none. */
bool ul_backend_get_surface_offer(WGPUSurface surface, WGPUAdapter adapter,
                                  WGPUSurfaceCapabilities *offer)
{
    bool offered = ul_gpu.SurfaceGetCapabilities(surface, adapter, offer) == WGPUStatus_Success;
    offer->usages = ~WGPUTextureUsage_None;
    return offered;
}

ul_adapter_list ul_list_adapters(WGPUInstance instance, const WGPURequestAdapterOptions *options,
                                 ul_adapter_kinds kinds)
{
    (void)instance, (void)options, (void)kinds;
    return (ul_adapter_list){.adapters = (WGPUAdapter *)malloc(sizeof(WGPUAdapter))};
}

uint64_t ul_backend_submit(WGPUQueue queue, size_t count, const WGPUCommandBuffer *commands,
                           uint64_t last_index)
{
    ul_gpu.QueueSubmit(queue, count, commands);
    return last_index + 1;
}

#ifdef WGPU_WORK_DONE_IS_ALWAYS_ANSWERED
ul_ticket *ul_backend_fence(WGPUDevice device, WGPUQueue queue)
{
    (void)device;
    return ul_ticket_for_work(queue);
}
#else
/* By a map, since Chromium rejects onSubmittedWorkDone at a crash and emdawnwebgpu never hears. */
ul_ticket *ul_backend_fence(WGPUDevice device, WGPUQueue queue)
{
    WGPUBuffer fence = ul_gpu.DeviceCreateBuffer(
        device, &(WGPUBufferDescriptor){.usage = WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst,
                                        .size = 4});
    WGPUCommandEncoder encoder = ul_gpu.DeviceCreateCommandEncoder(device, NULL);
    ul_gpu.CommandEncoderClearBuffer(encoder, fence, 0, 4);
    WGPUCommandBuffer commands = ul_gpu.CommandEncoderFinish(encoder, NULL);
    ul_gpu.QueueSubmit(queue, 1, &commands);
    ul_gpu.CommandBufferRelease(commands);
    ul_gpu.CommandEncoderRelease(encoder);

    ul_ticket *ticket = ul_ticket_for_map(fence, WGPUMapMode_Read, 0, 4);
    if (ticket)
        ticket->result = fence;
    else
        ul_gpu.BufferRelease(fence);
    return ticket;
}
#endif

bool ul_backend_poll(WGPUDevice device, WGPUQueue queue, ul_progress *progress, uint64_t *index)
{
    if (progress->ticket && progress->ticket->answer != UL_UNANSWERED) {
        ul_ticket_drop(progress->ticket);
        *progress = (ul_progress){.reached = progress->asked};
    }
    bool idle = progress->reached == *index;
    if (!idle && !progress->ticket) {
        progress->ticket = ul_backend_fence(device, queue);
        progress->asked = *index;
    }
    *index = progress->reached;
    return idle;
}

bool ul_backend_wait(WGPUDevice device, const ul_progress *progress, uint64_t index,
                     uint64_t nanoseconds)
{
    (void)device, (void)progress, (void)index, (void)nanoseconds;
    abort();
}

bool ul_backend_is_shader_option(const WGPUChainedStruct *link)
{
    (void)link;
    return false;
}

bool ul_error_is_about_memory(WGPUErrorType type, WGPUStringView message)
{
    (void)message;
    return type == WGPUErrorType_OutOfMemory;
}

/* The message comes too late for a second try. */
bool ul_error_is_about_usage(const char *message)
{
    (void)message;
    return false;
}
