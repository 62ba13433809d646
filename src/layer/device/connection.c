#include "layer/device/connection.h"

#include "layer/device/process.h"

#include <stdlib.h>

typedef struct tool {
    ul_tool_key key;
    ul_type type;
    void *twin;
} tool;

/* The backend may call back about a device long after we have moved on. */
static bool is_current(const ul_device *device, const void *connection)
{
    return (uintptr_t)connection == (uintptr_t)device->connections;
}

static void on_lost(const WGPUDevice *twin, WGPUDeviceLostReason reason, WGPUStringView message,
                    void *userdata, void *connection)
{
    (void)twin;
    ul_device *device = userdata;
    /* We never destroy a live device, so any other reason is about one that we have dropped. */
    if (ul_quirk.loss_reason_is_reliable && reason != WGPUDeviceLostReason_Unknown)
        return;
    bool memory = UL_HAS_THREADS && ul_error_is_about_memory(WGPUErrorType_Unknown, message);
    /* So that the connection cannot give way to the next in between. */
    pthread_mutex_lock(&device->getter_lock);
    if (is_current(device, connection))
        ul_device_mark_lost(device,
                            memory ? "out of memory in the backend" : "reported by the backend");
    pthread_mutex_unlock(&device->getter_lock);
}

static void on_error(const WGPUDevice *twin, WGPUErrorType type, WGPUStringView message,
                     void *userdata, void *connection)
{
    (void)twin;
    ul_device *device = userdata;
    if (!is_current(device, connection))
        return;
    if (ul_quirk.errors_come_late) {
        /* The program's calls have checks, so this is about a replay. */
        if (!device->gpu.inert)
            ul_device_fail(device, UNLOST_ERROR_RESTORE, "work that was accepted has failed: %.*s",
                           UL_PRINT_TEXT(message));
        return;
    }
    if (ul_error_is_about_memory(type, message))
        device->gpu.short_of_memory = true;
    device->gpu.doubted = true;
    ul_trap_catch(type, message);
}

#ifdef UL_HAS_DeviceSetLoggingCallback
static void on_log(WGPULoggingType type, WGPUStringView message, void *userdata, void *unused)
{
    (void)unused;
    ul_device *device = userdata;
    pthread_mutex_lock(&device->getter_lock);
    ul_callback to = device->log;
    pthread_mutex_unlock(&device->getter_lock);
    ul_event_post_log(to, (int)type, message);
}
#endif

void ul_connection_begin(ul_device *device, ul_backend_adapter real,
                         WGPUDeviceDescriptor *descriptor)
{
    void *connection = (void *)(uintptr_t)++device->connections;
    descriptor->deviceLostCallbackInfo =
        (WGPUDeviceLostCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                     .callback = on_lost,
                                     .userdata1 = device,
                                     .userdata2 = connection};
    descriptor->uncapturedErrorCallbackInfo = (WGPUUncapturedErrorCallbackInfo){
        .callback = on_error, .userdata1 = device, .userdata2 = connection};
    pthread_mutex_lock(&device->getter_lock);
    device->gpu.origin = real;
    pthread_mutex_unlock(&device->getter_lock);
    device->gpu.identity = ul_identify(real.adapter);
    device->gpu.injected_losses = ul_injector_losses();
}

/* The layer calls the backend on threads of its own. */
static ul_ticket *request_thread_safe(WGPUAdapter adapter, WGPUDeviceDescriptor descriptor)
{
    WGPUFeatureName *features = calloc(descriptor.requiredFeatureCount + 1, sizeof *features);
    if (!features)
        return NULL;
    for (size_t i = 0; i < descriptor.requiredFeatureCount; i++)
        features[i] = descriptor.requiredFeatures[i];
    features[descriptor.requiredFeatureCount++] = (WGPUFeatureName)UL_THREAD_SAFETY;
    descriptor.requiredFeatures = features;
    ul_ticket *ticket = ul_ticket_for_device(adapter, &descriptor);
    free(features);
    return ticket;
}

static bool was_added(const ul_device *device, WGPUFeatureName feature)
{
    const WGPUDeviceDescriptor *descriptor = device->base.recipe;
    bool added = UL_THREAD_SAFETY != 0 && feature == (WGPUFeatureName)UL_THREAD_SAFETY;
    for (size_t i = 0; added && i < descriptor->requiredFeatureCount; i++)
        added = descriptor->requiredFeatures[i] != feature;
    return added;
}

ul_ticket *ul_request_guarded_device(WGPUAdapter adapter, const WGPUDeviceDescriptor *descriptor,
                                     ul_watch **watch)
{
    ul_guard_arm();
    ul_ticket *ticket = UL_THREAD_SAFETY != 0 ? request_thread_safe(adapter, *descriptor)
                                              : ul_ticket_for_device(adapter, descriptor);
    *watch = ul_guard_disarm();
    return ticket;
}

void ul_connection_set_watch(ul_device *device, ul_watch *watch)
{
    pthread_mutex_lock(&device->getter_lock);
    device->gpu.watch = watch;
    pthread_mutex_unlock(&device->getter_lock);
}

static bool note_features(ul_device *device)
{
    WGPUSupportedFeatures supported = {0};
    ul_gpu.DeviceGetFeatures(device->base.twin, &supported);
    device->features.count = 0;
    bool whole = true;
    for (size_t i = 0; whole && i < supported.featureCount; i++) {
        if (was_added(device, supported.features[i]))
            continue;
        WGPUFeatureName *feature = ul_array_push(&device->features, sizeof *feature);
        whole = feature != NULL;
        if (whole)
            *feature = supported.features[i];
    }
    ul_gpu.SupportedFeaturesFreeMembers(supported);
    return whole;
}

unlost_capabilities ul_next_capabilities(const ul_device *device, const ul_identity *adapter,
                                         const WGPULimits *limits)
{
    unlost_capabilities capabilities = {
        .generation = device->capabilities.generation + 1,
        .adapter_type = adapter->type,
        .backend = adapter->backend,
        .limits = *limits,
    };
    _Static_assert(sizeof capabilities.adapter == sizeof adapter->name, "the name is copied whole");
    memcpy(capabilities.adapter, adapter->name, sizeof adapter->name);
    return capabilities;
}

bool ul_connection_open(ul_device *device, ul_ticket *granted)
{
    ul_process_note_guard(device);
    device->base.twin = ul_ticket_take_result(granted);
    device->gpu.queue = ul_gpu.DeviceGetQueue(device->base.twin);
    device->gpu.progress.instance = device->gpu.origin.instance;
#ifdef UL_HAS_DeviceSetLoggingCallback
    ul_gpu.DeviceSetLoggingCallback(
        device->base.twin, (WGPULoggingCallbackInfo){.callback = on_log, .userdata1 = device});
#endif
    WGPULimits limits = {0};
    ul_gpu.DeviceGetLimits(device->base.twin, &limits);
    pthread_mutex_lock(&device->getter_lock);
    device->capabilities = ul_next_capabilities(device, &device->gpu.identity, &limits);
    bool noted = note_features(device);
    pthread_mutex_unlock(&device->getter_lock);
    return noted;
}

static void release_instance(void *instance)
{
    ul_backend_release(UL_Instance, instance);
}

void ul_release_origin(ul_backend_adapter origin, ul_watch *watch)
{
    ul_backend_release(UL_Adapter, origin.adapter);
    /* The driver may still be busy with the device, which must not outlive its instance. */
    ul_guard_when_done(watch, release_instance, origin.instance);
}

void ul_connection_close(ul_device *device)
{
    ul_connection *gpu = &device->gpu;
    UL_ARRAY_EACH (tool, made, &gpu->tools)
        ul_backend_release(made->type, made->twin);
    ul_array_free(&gpu->tools);
    ul_ticket_drop(gpu->progress.ticket);
    ul_backend_release(UL_Queue, gpu->queue);
    ul_object_drop_twin(&device->base);
    ul_timeline_restart(&device->timeline);
    device->connections++;

    ul_backend_adapter origin = gpu->origin;
    ul_watch *watch = gpu->watch, *spare = watch;
    pthread_mutex_lock(&device->getter_lock);
    if (gpu->lost == UL_HANG) {
        spare = device->watchdog.timed_out;
        device->watchdog.timed_out = watch;
    }
    *gpu = (ul_connection){0};
    pthread_mutex_unlock(&device->getter_lock);
    ul_release_origin(origin, watch);
    ul_guard_release(spare);
}

void *ul_tool_find(const ul_device *device, ul_tool_key key)
{
    UL_ARRAY_EACH (tool, made, &device->gpu.tools)
        if (memcmp(&made->key, &key, sizeof key) == 0)
            return made->twin;
    return NULL;
}

void *ul_tool_add(ul_device *device, ul_tool_key key, ul_type type, void *twin)
{
    tool *slot = ul_trap_sprung() ? NULL : ul_array_push(&device->gpu.tools, sizeof *slot);
    if (!slot) {
        ul_raise_out_of_memory();
        ul_backend_release(type, twin);
        return NULL;
    }
    *slot = (tool){key, type, twin};
    return twin;
}

WGPUShaderModule ul_compile(ul_device *device, const char *wgsl)
{
    WGPUShaderSourceWGSL source = {.chain.sType = WGPUSType_ShaderSourceWGSL,
                                   .code = UL_TEXT(wgsl)};
    return ul_gpu.DeviceCreateShaderModule(
        device->base.twin,
        &(WGPUShaderModuleDescriptor){.nextInChain = &source.chain, .label = UL_TEXT("unlost")});
}

WGPUBuffer ul_make_buffer(ul_device *device, const char *label, WGPUBufferUsage usage,
                          uint64_t size)
{
    return ul_gpu.DeviceCreateBuffer(
        device->base.twin,
        &(WGPUBufferDescriptor){.label = UL_TEXT(label), .usage = usage, .size = size});
}

WGPUTexture ul_make_texture(ul_device *device, WGPUTextureFormat format, WGPUTextureUsage usage,
                            uint32_t width, uint32_t height)
{
    WGPUTextureDescriptor descriptor = {
        .label = UL_TEXT("unlost carrier"),
        .usage = usage,
        .dimension = WGPUTextureDimension_2D,
        .size = {width, height, 1},
        .format = format,
        .mipLevelCount = 1,
        .sampleCount = 1,
    };
    return ul_gpu.DeviceCreateTexture(device->base.twin, &descriptor);
}
