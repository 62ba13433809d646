/* Shaders, layouts, pipelines, samplers, bind groups and query sets. */
#include "layer/api/call.h"
#include "layer/api/handles.h"
#include "layer/objects/bind_group.h"
#include "layer/objects/pipelines.h"
#include "layer/objects/query_set.h"

static void *create_plain(WGPUDevice handle, const ul_class *class, const void *descriptor)
{
    ul_device *device = (ul_device *)handle;
    return ul_create(device, ul_object_new(class, device, descriptor), descriptor, false);
}

WGPUBindGroupLayout wgpuDeviceCreateBindGroupLayout(WGPUDevice device,
                                                    const WGPUBindGroupLayoutDescriptor *descriptor)
{
    return create_plain(device, &ul_bind_group_layout_class, descriptor);
}

WGPUPipelineLayout wgpuDeviceCreatePipelineLayout(WGPUDevice device,
                                                  const WGPUPipelineLayoutDescriptor *descriptor)
{
    return create_plain(device, &ul_pipeline_layout_class, descriptor);
}

WGPUComputePipeline wgpuDeviceCreateComputePipeline(WGPUDevice device,
                                                    const WGPUComputePipelineDescriptor *descriptor)
{
    return create_plain(device, &ul_compute_pipeline_class, descriptor);
}

WGPURenderPipeline wgpuDeviceCreateRenderPipeline(WGPUDevice device,
                                                  const WGPURenderPipelineDescriptor *descriptor)
{
    return create_plain(device, &ul_render_pipeline_class, descriptor);
}

WGPUSampler wgpuDeviceCreateSampler(WGPUDevice device, const WGPUSamplerDescriptor *descriptor)
{
    return create_plain(device, &ul_sampler_class, descriptor);
}

WGPUShaderModule wgpuDeviceCreateShaderModule(WGPUDevice device,
                                              const WGPUShaderModuleDescriptor *descriptor)
{
    return create_plain(device, &ul_shader_class, descriptor);
}

WGPUShaderModule
wgpuDeviceCreateShaderModuleSpirV(WGPUDevice device,
                                  const WGPUShaderModuleDescriptorSpirV *descriptor)
{
    return create_plain(device, &ul_spirv_shader_class, descriptor);
}

#ifdef UL_HAS_DeviceCreateShaderModuleTrusted
WGPUShaderModule wgpuDeviceCreateShaderModuleTrusted(WGPUDevice device,
                                                     const WGPUShaderModuleDescriptor *descriptor,
                                                     WGPUShaderRuntimeChecks runtimeChecks)
{
    ul_shader *shader = ul_object_new(&ul_shader_class, (ul_device *)device, descriptor);
    if (shader) {
        shader->trusted = true;
        shader->runtime_checks = runtimeChecks;
    }
    return ul_create((ul_device *)device, shader, descriptor, false);
}
#endif

WGPUFuture wgpuShaderModuleGetCompilationInfo(WGPUShaderModule shaderModule,
                                              WGPUCompilationInfoCallbackInfo callbackInfo)
{
    ul_outcome outcome = {.status = WGPUCompilationInfoRequestStatus_Success,
                          .message = ((ul_object *)shaderModule)->error};
    return ul_callback_fire(UL_CALLBACK(UL_EVENT_COMPILATION, callbackInfo), outcome);
}

static WGPUFuture create_async(WGPUDevice handle, const ul_class *class, const void *descriptor,
                               ul_callback callback)
{
    ul_device *device = (ul_device *)handle;
    ul_object *pipeline =
        ul_create(device, ul_object_new(class, device, descriptor), descriptor, true);
    if (!pipeline->rejected)
        return ul_callback_fire(
            callback,
            (ul_outcome){.status = WGPUCreatePipelineAsyncStatus_Success, .handle = pipeline});
    WGPUFuture future = ul_callback_fire(
        callback, (ul_outcome){.status = WGPUCreatePipelineAsyncStatus_ValidationError,
                               .message = pipeline->error});
    ul_handle_release(pipeline);
    return future;
}

WGPUFuture
wgpuDeviceCreateComputePipelineAsync(WGPUDevice device,
                                     const WGPUComputePipelineDescriptor *descriptor,
                                     WGPUCreateComputePipelineAsyncCallbackInfo callbackInfo)
{
    return create_async(device, &ul_compute_pipeline_class, descriptor,
                        UL_CALLBACK(UL_EVENT_COMPUTE_PIPELINE, callbackInfo));
}

WGPUFuture
wgpuDeviceCreateRenderPipelineAsync(WGPUDevice device,
                                    const WGPURenderPipelineDescriptor *descriptor,
                                    WGPUCreateRenderPipelineAsyncCallbackInfo callbackInfo)
{
    return create_async(device, &ul_render_pipeline_class, descriptor,
                        UL_CALLBACK(UL_EVENT_RENDER_PIPELINE, callbackInfo));
}

static WGPUBindGroupLayout derive_layout(ul_object *pipeline, uint32_t group)
{
    ul_device *device = pipeline->device;
    ul_derived_layout *layout =
        device ? ul_object_new(&ul_derived_layout_class, device, NULL) : NULL;
    if (layout) {
        layout->group = group;
        ul_copy_handle(&layout->base.kept, pipeline);
    }
    return ul_create(device, layout, NULL, false);
}

WGPUBindGroupLayout wgpuComputePipelineGetBindGroupLayout(WGPUComputePipeline computePipeline,
                                                          uint32_t groupIndex)
{
    return derive_layout((ul_object *)computePipeline, groupIndex);
}

WGPUBindGroupLayout wgpuRenderPipelineGetBindGroupLayout(WGPURenderPipeline renderPipeline,
                                                         uint32_t groupIndex)
{
    return derive_layout((ul_object *)renderPipeline, groupIndex);
}

WGPUBindGroup wgpuDeviceCreateBindGroup(WGPUDevice device,
                                        const WGPUBindGroupDescriptor *descriptor)
{
    ul_object *group = ul_object_new(&ul_bind_group_class, (ul_device *)device, descriptor);
    if (group)
        ul_bind_group_init(group);
    return ul_create((ul_device *)device, group, descriptor, false);
}

WGPUQuerySet wgpuDeviceCreateQuerySet(WGPUDevice device, const WGPUQuerySetDescriptor *descriptor)
{
    ul_query_set *set = ul_object_new(&ul_query_set_class, (ul_device *)device, descriptor);
    if (set)
        ul_query_set_init(set, descriptor);
    return ul_create((ul_device *)device, set, descriptor, false);
}

/* wgpu-native takes this for the last release, and aborts on the real one. A set is small, so it
 * simply stays until then. */
void wgpuQuerySetDestroy(WGPUQuerySet querySet)
{
    (void)querySet;
}

uint32_t wgpuQuerySetGetCount(WGPUQuerySet querySet)
{
    return ((ul_resource *)querySet)->layers;
}

WGPUQueryType wgpuQuerySetGetType(WGPUQuerySet querySet)
{
    return ((ul_query_set *)querySet)->type;
}
