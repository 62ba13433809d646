/* Shaders, layouts, pipelines, samplers, bind groups and query sets. */
#include "layer/api/call.h"
#include "layer/api/handles.h"
#include "layer/objects/bind_group.h"
#include "layer/objects/layouts.h"
#include "layer/objects/pipeline.h"
#include "layer/objects/query_set.h"
#include "layer/objects/sampler.h"
#include "layer/objects/shader_module.h"

static void *create_plain(WGPUDevice handle, const ul_class *class, const void *descriptor)
{
    ul_device *device = ul_as_device(handle);
    return ul_create(device, ul_object_new(class, device, descriptor), descriptor, false);
}

static void *create_pipeline(WGPUDevice handle, const ul_class *class, const void *descriptor,
                             bool silent)
{
    ul_pipeline *pipeline = ul_object_new(class, ul_as_device(handle), descriptor);
    if (pipeline)
        ul_pipeline_init(pipeline);
    return ul_create(ul_as_device(handle), pipeline, descriptor, silent);
}

static ul_shader *new_shader(WGPUDevice handle, const ul_class *class, const void *descriptor)
{
    ul_shader *shader = ul_object_new(class, ul_as_device(handle), descriptor);
    if (shader)
        ul_shader_init(shader);
    return shader;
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
    return create_pipeline(device, &ul_compute_pipeline_class, descriptor, false);
}

WGPURenderPipeline wgpuDeviceCreateRenderPipeline(WGPUDevice device,
                                                  const WGPURenderPipelineDescriptor *descriptor)
{
    return create_pipeline(device, &ul_render_pipeline_class, descriptor, false);
}

WGPUSampler wgpuDeviceCreateSampler(WGPUDevice device, const WGPUSamplerDescriptor *descriptor)
{
    return create_plain(device, &ul_sampler_class, descriptor);
}

WGPUShaderModule wgpuDeviceCreateShaderModule(WGPUDevice device,
                                              const WGPUShaderModuleDescriptor *descriptor)
{
    return ul_create(ul_as_device(device), new_shader(device, &ul_shader_class, descriptor),
                     descriptor, false);
}

#ifdef UL_HAS_DeviceCreateShaderModuleSpirV
WGPUShaderModule
wgpuDeviceCreateShaderModuleSpirV(WGPUDevice device,
                                  const WGPUShaderModuleDescriptorSpirV *descriptor)
{
    return ul_create(ul_as_device(device), new_shader(device, &ul_spirv_shader_class, descriptor),
                     descriptor, false);
}
#endif

#ifdef UL_HAS_DeviceCreateShaderModuleTrusted
WGPUShaderModule wgpuDeviceCreateShaderModuleTrusted(WGPUDevice device,
                                                     const WGPUShaderModuleDescriptor *descriptor,
                                                     WGPUShaderRuntimeChecks runtimeChecks)
{
    ul_shader *shader = new_shader(device, &ul_shader_class, descriptor);
    if (shader) {
        shader->trusted = true;
        shader->runtime_checks = runtimeChecks;
    }
    return ul_create(ul_as_device(device), shader, descriptor, false);
}
#endif

static ul_outcome compilation_of(const ul_object *shader)
{
    return (ul_outcome){.status = WGPUCompilationInfoRequestStatus_Success,
                        .message = shader->error};
}

static ul_outcome creation_of(ul_object *pipeline)
{
    if (pipeline->rejected)
        return (ul_outcome){.status = WGPUCreatePipelineAsyncStatus_ValidationError,
                            .message = pipeline->error};
    return (ul_outcome){.status = WGPUCreatePipelineAsyncStatus_Success, .handle = pipeline};
}

static void answer_late(const ul_ordered_call *ordered)
{
    ul_object *object = ordered->target;
    bool shader = ordered->event->callback.kind == UL_EVENT_COMPILATION;
    ul_event_settle(ordered->event, shader ? compilation_of(object) : creation_of(object));
    if (!shader && object->rejected)
        ul_handle_release(object);
}

/* Returns a null future if the answer need not wait for the object's check, or cannot. */
static WGPUFuture answer_after_check(ul_object *object, ul_callback callback)
{
    ul_event *event = ul_quirk.errors_come_late ? ul_event_promise(callback) : NULL;
    WGPUFuture future = {event ? event->future : 0};
    if (event)
        ul_call_in_order((ul_ordered_call){.run = answer_late, .target = object, .event = event});
    return future;
}

static ul_compilation *ask_for_compilation(ul_object *shader)
{
    ul_compilation *compilation = NULL;
    ul_call call = ul_call_begin(shader->device);
    while (ul_call_attempt(&call)) {
        if (ul_object_make_current(shader) && !ul_device_is_troubled(call.device)) {
            compilation = ul_compilation_of(shader->twin);
            call.done = true;
        }
    }
    ul_call_end(&call);
    return compilation;
}

WGPUFuture wgpuShaderModuleGetCompilationInfo(WGPUShaderModule shaderModule,
                                              WGPUCompilationInfoCallbackInfo callbackInfo)
{
    ul_object *shader = ul_cast(shaderModule, UL_ShaderModule);
    ul_callback callback = UL_CALLBACK(UL_EVENT_COMPILATION, callbackInfo, ul_instance_of(shader));
    WGPUFuture future = answer_after_check(shader, callback);
    if (future.id)
        return future;
    ul_outcome outcome = compilation_of(shader);
    if (ul_quirk.describes_compilations && callback.function)
        outcome.handle = ask_for_compilation(shader);
    return ul_callback_fire(callback, outcome);
}

static WGPUFuture create_async(WGPUDevice handle, const ul_class *class, const void *descriptor,
                               ul_callback callback)
{
    ul_object *pipeline = create_pipeline(handle, class, descriptor, true);
    WGPUFuture future = answer_after_check(pipeline, callback);
    if (future.id)
        return future;
    bool rejected = pipeline->rejected;
    future = ul_callback_fire(callback, creation_of(pipeline));
    if (rejected)
        ul_handle_release(pipeline);
    return future;
}

WGPUFuture
wgpuDeviceCreateComputePipelineAsync(WGPUDevice device,
                                     const WGPUComputePipelineDescriptor *descriptor,
                                     WGPUCreateComputePipelineAsyncCallbackInfo callbackInfo)
{
    return create_async(
        device, &ul_compute_pipeline_class, descriptor,
        UL_CALLBACK(UL_EVENT_COMPUTE_PIPELINE, callbackInfo, ul_instance_of(device)));
}

WGPUFuture
wgpuDeviceCreateRenderPipelineAsync(WGPUDevice device,
                                    const WGPURenderPipelineDescriptor *descriptor,
                                    WGPUCreateRenderPipelineAsyncCallbackInfo callbackInfo)
{
    return create_async(
        device, &ul_render_pipeline_class, descriptor,
        UL_CALLBACK(UL_EVENT_RENDER_PIPELINE, callbackInfo, ul_instance_of(device)));
}

static WGPUBindGroupLayout derive_layout(ul_object *pipeline, uint32_t group)
{
    ul_device *device = pipeline->device;
    ul_derived_layout *layout =
        device ? ul_object_new(&ul_derived_layout_class, device, NULL) : NULL;
    if (layout) {
        layout->group = group;
        ul_copy_handle(&layout->base.kept.copier, pipeline);
    }
    return ul_create(device, layout, NULL, false);
}

WGPUBindGroupLayout wgpuComputePipelineGetBindGroupLayout(WGPUComputePipeline computePipeline,
                                                          uint32_t groupIndex)
{
    return derive_layout(ul_cast(computePipeline, UL_ComputePipeline), groupIndex);
}

WGPUBindGroupLayout wgpuRenderPipelineGetBindGroupLayout(WGPURenderPipeline renderPipeline,
                                                         uint32_t groupIndex)
{
    return derive_layout(ul_cast(renderPipeline, UL_RenderPipeline), groupIndex);
}

WGPUBindGroup wgpuDeviceCreateBindGroup(WGPUDevice device,
                                        const WGPUBindGroupDescriptor *descriptor)
{
    ul_object *group = ul_object_new(&ul_bind_group_class, ul_as_device(device), descriptor);
    if (group)
        ul_bind_group_init(group);
    return ul_create(ul_as_device(device), group, descriptor, false);
}

WGPUQuerySet wgpuDeviceCreateQuerySet(WGPUDevice device, const WGPUQuerySetDescriptor *descriptor)
{
    ul_query_set *set = ul_object_new(&ul_query_set_class.base, ul_as_device(device), descriptor);
    if (set)
        ul_query_set_init(set, descriptor);
    return ul_create(ul_as_device(device), set, descriptor, false);
}

/* wgpu-native takes this for the last release, and aborts on the real one. A set is small, so it
 * simply stays until then. */
void wgpuQuerySetDestroy(WGPUQuerySet querySet)
{
    (void)querySet;
}

uint32_t wgpuQuerySetGetCount(WGPUQuerySet querySet)
{
    return ul_as_resource(querySet)->layers;
}

WGPUQueryType wgpuQuerySetGetType(WGPUQuerySet querySet)
{
    return ul_as_query_set(querySet)->type;
}
