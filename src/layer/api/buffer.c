#include "generated/deferred.h"
#include "layer/api/handles.h"
#include "layer/checkpoint/scheduler.h"
#include "layer/queue/mapping.h"
#include "layer/queue/requests.h"

static ul_call begin(WGPUBuffer buffer)
{
    return ul_call_begin(ul_as_resource(buffer)->base.device);
}

WGPUBuffer wgpuDeviceCreateBuffer(WGPUDevice device, const WGPUBufferDescriptor *descriptor)
{
    ul_buffer *buffer = ul_object_new(&ul_buffer_class.base, ul_as_device(device), descriptor);
    if (buffer)
        ul_buffer_init(buffer, descriptor);
    WGPUBuffer handle = ul_create(ul_as_device(device), buffer, descriptor, false);
    if (!buffer || !descriptor->mappedAtCreation)
        return handle;
    ul_call call = begin(handle);
    bool mapped = ul_buffer_map_at_creation(buffer);
    ul_call_end(&call);
    if (!mapped)
        ul_out_of_memory(ul_as_device(device));
    return handle;
}

static const ul_outcome ABORTED = {.status = WGPUMapAsyncStatus_Aborted,
                                   .message = UL_DEVICE_IS_LOST};

void ul_map(WGPUBuffer buffer, WGPUMapMode mode, size_t offset, size_t size, ul_event *event)
{
    ul_buffer *self = ul_as_buffer(buffer);
    ul_call call = begin(buffer);
    while (ul_call_attempt(&call)) {
        self->promised_state = 0;
        call.done = ul_buffer_map(self, mode, offset, size, event);
    }
    if (ul_defer_BufferMapAsync(&call, buffer, mode, offset, size, event))
        self->promised_state = WGPUBufferMapState_Pending;
    else if (!call.done)
        ul_event_settle(event, ABORTED);
    ul_call_end(&call);
}

WGPUFuture wgpuBufferMapAsync(WGPUBuffer buffer, WGPUMapMode mode, size_t offset, size_t size,
                              WGPUBufferMapCallbackInfo callbackInfo)
{
    ul_callback callback = UL_CALLBACK(UL_EVENT_MAP, callbackInfo, ul_instance_of(buffer));
    ul_event *event = ul_event_promise(callback);
    if (!event) {
        ul_out_of_memory(ul_as_resource(buffer)->base.device);
        return ul_callback_fire(callback, ABORTED);
    }
    WGPUFuture future = {event->future};
    ul_map(buffer, mode, offset, size, event);
    return future;
}

/* The common end of the calls that leave a buffer unmapped. */
static void end_unmapped(ul_call *call, ul_buffer *buffer, bool deferred)
{
    if (call->device)
        buffer->promised_state = deferred ? WGPUBufferMapState_Unmapped : 0;
    if (call->device && !deferred)
        ul_buffer_drop_mapping(buffer);
    ul_call_end(call);
}

void wgpuBufferUnmap(WGPUBuffer buffer)
{
    ul_call call = begin(buffer);
    while (ul_call_attempt(&call)) {
        call.done = ul_buffer_unmap(ul_as_buffer(buffer));
        ul_upkeep(call.device);
    }
    end_unmapped(&call, ul_as_buffer(buffer), ul_defer_BufferUnmap(&call, buffer));
}

void wgpuBufferDestroy(WGPUBuffer buffer)
{
    ul_buffer *self = ul_as_buffer(buffer);
    ul_call call = begin(buffer);
    while (ul_call_attempt(&call)) {
        if (!self->resource.base.rejected)
            ul_resource_destroy(&self->resource);
        call.done = true;
    }
    end_unmapped(&call, self, ul_defer_BufferDestroy(&call, buffer));
}

static void abandon_again(const ul_deferred *deferred)
{
    ul_buffer_abandon((WGPUBuffer)deferred->target);
}

/* As in the backend, this unmaps the buffer; a bind group may yet see what was written. */
void ul_buffer_abandon(WGPUBuffer handle)
{
    ul_buffer *buffer = ul_as_buffer(handle);
    const ul_object *object = &buffer->resource.base;
    ul_call call = begin(handle);
    bool seen = buffer->map_state == WGPUBufferMapState_Mapped &&
                (object->users > 1 || ul_lane_names(object)) && !object->rejected;
    bool ordered = seen || buffer->promised_state;
    while (ordered && ul_call_attempt(&call))
        call.done = !seen || ul_buffer_unmap(buffer);
    end_unmapped(&call, buffer, ul_call_defer_plain(&call, buffer, abandon_again, seen));
}

void *wgpuBufferGetMappedRange(WGPUBuffer buffer, size_t offset, size_t size)
{
    return ul_buffer_mapped_range(ul_as_buffer(buffer), offset, size);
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
    if (!range || ul_as_buffer(buffer)->map_mode != WGPUMapMode_Write)
        return WGPUStatus_Error;
    memcpy(range, data, size);
    return WGPUStatus_Success;
}
#endif

WGPUBufferMapState wgpuBufferGetMapState(WGPUBuffer buffer)
{
    const ul_buffer *self = ul_as_buffer(buffer);
    if (ul_object_is_void(&self->resource.base))
        return WGPUBufferMapState_Unmapped;
    WGPUBufferMapState promised = self->promised_state;
    return promised ? promised : self->map_state;
}

uint64_t wgpuBufferGetSize(WGPUBuffer buffer)
{
    return ul_as_buffer(buffer)->size;
}

WGPUBufferUsage wgpuBufferGetUsage(WGPUBuffer buffer)
{
    return ul_as_buffer(buffer)->usage;
}
