#include "layer/api/call.h"
#include "layer/api/handles.h"
#include "layer/journal/upkeep.h"
#include "layer/queue/mapping.h"
#include "layer/queue/requests.h"

static ul_call begin(WGPUBuffer buffer)
{
    return ul_call_begin(((ul_object *)buffer)->device);
}

WGPUBuffer wgpuDeviceCreateBuffer(WGPUDevice device, const WGPUBufferDescriptor *descriptor)
{
    ul_buffer *buffer = ul_object_new(&ul_buffer_class, (ul_device *)device, descriptor);
    if (buffer)
        ul_buffer_init(buffer, descriptor);
    WGPUBuffer handle = ul_create((ul_device *)device, buffer, descriptor, false);
    if (buffer && descriptor->mappedAtCreation && !ul_buffer_map_at_creation(buffer))
        ul_out_of_memory((ul_device *)device);
    return handle;
}

WGPUFuture wgpuBufferMapAsync(WGPUBuffer buffer, WGPUMapMode mode, size_t offset, size_t size,
                              WGPUBufferMapCallbackInfo callbackInfo)
{
    const ul_outcome lost = {.status = WGPUMapAsyncStatus_Aborted, .message = UL_DEVICE_IS_LOST};
    ul_callback callback = UL_CALLBACK(UL_EVENT_MAP, callbackInfo);
    ul_event *event = ul_event_promise(callback);
    if (!event) {
        ul_out_of_memory(((ul_object *)buffer)->device);
        return ul_callback_fire(callback, lost);
    }
    WGPUFuture future = {event->future};
    ul_call call = begin(buffer);
    while (ul_call_attempt(&call))
        call.done = ul_buffer_map((ul_buffer *)buffer, mode, offset, size, event);
    if (!call.done)
        ul_event_settle(event, lost);
    ul_call_end(&call);
    return future;
}

void wgpuBufferUnmap(WGPUBuffer buffer)
{
    ul_call call = begin(buffer);
    while (ul_call_attempt(&call)) {
        call.done = ul_buffer_unmap((ul_buffer *)buffer);
        ul_journal_upkeep(call.device);
    }
    if (!call.done && call.device)
        ul_buffer_drop_mapping((ul_buffer *)buffer);
    ul_call_end(&call);
}

void wgpuBufferDestroy(WGPUBuffer buffer)
{
    ul_buffer *self = (ul_buffer *)buffer;
    ul_call call = begin(buffer);
    while (ul_call_attempt(&call)) {
        if (!self->resource.base.rejected)
            ul_resource_destroy(&self->resource);
        call.done = true;
    }
    if (call.device)
        ul_buffer_drop_mapping(self);
    ul_call_end(&call);
}

/* As in the backend, this unmaps the buffer; a bind group may yet see what was written. */
void ul_buffer_abandon(WGPUBuffer handle)
{
    ul_buffer *buffer = (ul_buffer *)handle;
    ul_call call = begin(handle);
    if (buffer->map_state == WGPUBufferMapState_Mapped && buffer->resource.base.users > 1 &&
        !buffer->resource.base.rejected)
        while (ul_call_attempt(&call))
            call.done = ul_buffer_unmap(buffer);
    ul_buffer_drop_mapping(buffer);
    ul_call_end(&call);
}

void *wgpuBufferGetMappedRange(WGPUBuffer buffer, size_t offset, size_t size)
{
    ul_call call = begin(buffer);
    void *range = ul_buffer_mapped_range((ul_buffer *)buffer, offset, size);
    ul_call_end(&call);
    return range;
}

const void *wgpuBufferGetConstMappedRange(WGPUBuffer buffer, size_t offset, size_t size)
{
    return wgpuBufferGetMappedRange(buffer, offset, size);
}

#ifdef UL_HAS_BufferReadMappedRange
WGPUStatus wgpuBufferReadMappedRange(WGPUBuffer buffer, size_t offset, void *data, size_t size)
{
    const void *range =
        size == WGPU_WHOLE_MAP_SIZE ? NULL : wgpuBufferGetMappedRange(buffer, offset, size);
    if (!range)
        return WGPUStatus_Error;
    memcpy(data, range, size);
    return WGPUStatus_Success;
}

WGPUStatus wgpuBufferWriteMappedRange(WGPUBuffer buffer, size_t offset, const void *data,
                                      size_t size)
{
    void *range =
        size == WGPU_WHOLE_MAP_SIZE ? NULL : wgpuBufferGetMappedRange(buffer, offset, size);
    if (!range || ((ul_buffer *)buffer)->map_mode != WGPUMapMode_Write)
        return WGPUStatus_Error;
    memcpy(range, data, size);
    return WGPUStatus_Success;
}
#endif

WGPUBufferMapState wgpuBufferGetMapState(WGPUBuffer buffer)
{
    ul_call call = begin(buffer);
    WGPUBufferMapState state =
        call.device ? ((ul_buffer *)buffer)->map_state : WGPUBufferMapState_Unmapped;
    ul_call_end(&call);
    return state;
}

uint64_t wgpuBufferGetSize(WGPUBuffer buffer)
{
    return ((ul_buffer *)buffer)->size;
}

WGPUBufferUsage wgpuBufferGetUsage(WGPUBuffer buffer)
{
    return ((ul_buffer *)buffer)->usage;
}
