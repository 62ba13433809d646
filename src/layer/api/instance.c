/* Instances, and the waits that span their devices. */
#include "common/notice.h"
#include "common/presence.h"
#include "layer/api/call.h"
#include "layer/api/counters.h"
#include "layer/support/clock.h"
#include "layer/support/numbers.h"

WGPUInstance wgpuCreateInstance(const WGPUInstanceDescriptor *descriptor)
{
    ul_report_presence();
    ul_settings settings;
    char error[256];
    if (!ul_settings_read(&settings, error, sizeof error)) {
        ul_notice("%s", error);
        return NULL;
    }
    ul_report_at_exit(settings.stats);
    return ul_backend_load() ? (WGPUInstance)ul_instance_new(descriptor, &settings) : NULL;
}

/* The next device that is in use, itself used so that it stays in the list. */
static ul_device *use_next_device(ul_instance *instance, ul_device *previous)
{
    ul_device *next = NULL;
    ul_instance_lock(instance);
    for (ul_link *link = previous ? previous->in_instance.next : instance->devices.next;
         !next && link != &instance->devices; link = link->next) {
        ul_device *device = UL_CONTAINER(link, ul_device, in_instance);
        if (ul_object_try_use(&device->base))
            next = device;
    }
    ul_instance_unlock(instance);

    ul_call call = ul_call_begin(previous);
    if (previous)
        ul_object_unuse(&previous->base);
    ul_call_end(&call);
    return next;
}

void wgpuInstanceProcessEvents(WGPUInstance instance)
{
    for (ul_device *device = NULL;
         instance && (device = use_next_device((ul_instance *)instance, device));)
        wgpuDevicePoll((WGPUDevice)device, false, NULL);
}

static bool mark_completed(size_t count, WGPUFutureWaitInfo *futures)
{
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        futures[i].completed = !ul_future_is_pending(futures[i].future.id);
        any |= futures[i].completed;
    }
    return any || !count;
}

/* The backend can wait for one queue, but neither for several nor with a timeout. */
WGPUWaitStatus wgpuInstanceWaitAny(WGPUInstance instance, size_t futureCount,
                                   WGPUFutureWaitInfo *futures, uint64_t timeoutNS)
{
    uint64_t start = ul_now();
    for (;;) {
        wgpuInstanceProcessEvents(instance);
        if (mark_completed(futureCount, futures))
            return WGPUWaitStatus_Success;
        uint64_t waited = ul_now() - start;
        if (waited >= timeoutNS)
            return WGPUWaitStatus_TimedOut;
        struct timespec pause =
            ul_timespec(ul_min(timeoutNS - waited, ul_min(waited / 8, 2 * UL_MILLISECOND)));
        nanosleep(&pause, NULL);
    }
}

#if UL_LANGUAGE_FEATURES_HAVE_STATUS
WGPUStatus
#else
void
#endif
wgpuInstanceGetWGSLLanguageFeatures(WGPUInstance instance,
                                    WGPUSupportedWGSLLanguageFeatures *features)
{
    WGPUInstance twin = ul_instance_borrow((ul_instance *)instance);
#if UL_LANGUAGE_FEATURES_HAVE_STATUS
    WGPUStatus status = ul_gpu.InstanceGetWGSLLanguageFeatures(twin, features);
    ul_gpu.InstanceRelease(twin);
    return status;
#else
    ul_gpu.InstanceGetWGSLLanguageFeatures(twin, features);
    ul_gpu.InstanceRelease(twin);
#endif
}

WGPUBool wgpuInstanceHasWGSLLanguageFeature(WGPUInstance instance,
                                            WGPUWGSLLanguageFeatureName feature)
{
    WGPUInstance twin = ul_instance_borrow((ul_instance *)instance);
    WGPUBool has = ul_gpu.InstanceHasWGSLLanguageFeature(twin, feature);
    ul_gpu.InstanceRelease(twin);
    return has;
}

/* The backend's counts would include twins that the program knows nothing of. */
void wgpuGenerateReport(WGPUInstance instance, WGPUGlobalReport *report)
{
    ul_instance *self = (ul_instance *)instance;
    WGPUInstance twin = ul_instance_borrow(self);
    ul_gpu.GenerateReport(twin, report);
    ul_gpu.InstanceRelease(twin);

    WGPUHubReport *hub = &report->hub;
    WGPURegistryReport *const registries[UL_TYPE_COUNT] = {
        [UL_Surface] = &report->surfaces,
        [UL_Adapter] = &hub->adapters,
        [UL_Device] = &hub->devices,
        [UL_Queue] = &hub->queues,
        [UL_PipelineLayout] = &hub->pipelineLayouts,
        [UL_ShaderModule] = &hub->shaderModules,
        [UL_BindGroupLayout] = &hub->bindGroupLayouts,
        [UL_BindGroup] = &hub->bindGroups,
        [UL_CommandBuffer] = &hub->commandBuffers,
        [UL_RenderBundle] = &hub->renderBundles,
        [UL_RenderPipeline] = &hub->renderPipelines,
        [UL_ComputePipeline] = &hub->computePipelines,
        [UL_QuerySet] = &hub->querySets,
        [UL_Buffer] = &hub->buffers,
        [UL_Texture] = &hub->textures,
        [UL_TextureView] = &hub->textureViews,
        [UL_Sampler] = &hub->samplers,
    };
    for (int type = 0; type < UL_TYPE_COUNT; type++)
        if (registries[type])
            registries[type]->numAllocated = registries[type]->numKeptFromUser = self->census[type];
    /* A device has one queue, however many handles to it there are. */
    hub->queues.numAllocated = hub->queues.numKeptFromUser =
        ul_max(self->census[UL_Device], self->census[UL_Queue] != 0);
}
