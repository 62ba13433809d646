/* The entry points that only wgpu.h has. */
#include "layer/api/call.h"
#include "layer/api/queue.h"
#include "layer/support/numbers.h"

WGPUSubmissionIndex wgpuQueueSubmitForIndex(WGPUQueue queue, size_t commandCount,
                                            const WGPUCommandBuffer *commands)
{
    return ul_submit_for_serial(queue, commandCount, commands);
}

WGPUBool wgpuDevicePoll(WGPUDevice device, WGPUBool wait,
                        const WGPUSubmissionIndex *submissionIndex)
{
    return ul_poll(device, wait, submissionIndex);
}

size_t wgpuInstanceEnumerateAdapters(WGPUInstance instance,
                                     const WGPUInstanceEnumerateAdapterOptions *options,
                                     WGPUAdapter *adapters)
{
    if (!instance)
        return 0;
    WGPUInstance twin_instance = ul_instance_borrow(ul_as_instance(instance));
    ul_adapter_list list = ul_list_chosen_adapters(twin_instance, options);
    size_t count = adapters ? 0 : list.count;
    for (size_t i = 0; adapters && i < list.count; i++) {
        ul_adapter *adapter =
            ul_adapter_new(ul_as_instance(instance), twin_instance, list.adapters[i], NULL);
        list.adapters[i] = NULL;
        if (adapter)
            adapters[count++] = (WGPUAdapter)adapter;
    }
    ul_adapter_list_free(&list);
    ul_gpu.InstanceRelease(twin_instance);
    return count;
}

/* The backend's counts would include twins that the program knows nothing of. */
void wgpuGenerateReport(WGPUInstance instance, WGPUGlobalReport *report)
{
    ul_instance *self = ul_as_instance(instance);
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
            registries[type]->numAllocated = registries[type]->numKeptFromUser =
                self->handle_counts[type];
    /* A device has one queue, however many handles to it there are. */
    hub->queues.numAllocated = hub->queues.numKeptFromUser =
        ul_max(self->handle_counts[UL_Device], self->handle_counts[UL_Queue] != 0);
}

static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;
static ul_callback log_callback;

/* The backend logs from inside calls that we make under a lock. */
static void on_log(WGPULogLevel level, WGPUStringView message, void *unused)
{
    (void)unused;
    pthread_mutex_lock(&log_lock);
    ul_callback to = log_callback;
    pthread_mutex_unlock(&log_lock);
    ul_event_post_log(to, (int)level, message);
}

void wgpuSetLogCallback(WGPULogCallback callback, void *userdata)
{
    pthread_mutex_lock(&log_lock);
    log_callback = (ul_callback){
        .kind = UL_EVENT_LOG, .function = (void (*)(void))callback, .userdata1 = userdata};
    pthread_mutex_unlock(&log_lock);
    if (ul_backend_load())
        ul_gpu.SetLogCallback(callback ? on_log : NULL, NULL);
}
