#include "sprite/shader.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "plain.wgsl.h"
#include "sprite.wgsl.h"
#include "sprite/batch.h"

enum {
    CHECK_ATTEMPTS = 3
};

/* For colour that is already multiplied by its alpha. */
static WGPUBlendState blend_state(unlost_blend blend)
{
    const WGPUBlendComponent over = {WGPUBlendOperation_Add, WGPUBlendFactor_One,
                                     WGPUBlendFactor_OneMinusSrcAlpha};
    WGPUBlendState state = {.color = over, .alpha = over};
    switch (blend) {
    case UNLOST_BLEND_NORMAL:
        break;
    case UNLOST_BLEND_ADD:
        state.color.dstFactor = WGPUBlendFactor_One;
        break;
    case UNLOST_BLEND_MULTIPLY:
        state.color.srcFactor = WGPUBlendFactor_Dst;
        state.alpha.srcFactor = WGPUBlendFactor_DstAlpha;
        break;
    case UNLOST_BLEND_SCREEN:
        state.color.dstFactor = WGPUBlendFactor_OneMinusSrc;
        break;
    case UNLOST_BLEND_REPLACE:
        state.color.dstFactor = state.alpha.dstFactor = WGPUBlendFactor_Zero;
        break;
    }
    return state;
}

static WGPURenderPipeline make_pipeline(const unlost_sprite_shader *shader,
                                        WGPUTextureFormat format, unlost_blend blend)
{
    WGPUVertexAttribute attributes[] = {
        {.format = WGPUVertexFormat_Float32x3, .offset = offsetof(ul_sprite_instance, x)},
        {.format = WGPUVertexFormat_Float32x4, .offset = offsetof(ul_sprite_instance, left)},
        {.format = WGPUVertexFormat_Uint16x4, .offset = offsetof(ul_sprite_instance, region)},
        {.format = WGPUVertexFormat_Unorm8x4, .offset = offsetof(ul_sprite_instance, color)},
        {.format = WGPUVertexFormat_Uint32, .offset = offsetof(ul_sprite_instance, frame)},
    };
    const uint32_t attribute_count = sizeof attributes / sizeof *attributes;
    for (uint32_t i = 0; i < attribute_count; i++)
        attributes[i].shaderLocation = i;
    const WGPUVertexBufferLayout instances = {.stepMode = WGPUVertexStepMode_Instance,
                                              .arrayStride = sizeof(ul_sprite_instance),
                                              .attributeCount = attribute_count,
                                              .attributes = attributes};
    const WGPUBlendState blending = blend_state(blend);
    const WGPUColorTargetState target = {
        .format = format, .blend = &blending, .writeMask = WGPUColorWriteMask_All};
    const WGPUFragmentState fragment = {.module = shader->module,
                                        .entryPoint = UNLOST_STRING("ul_color"),
                                        .targetCount = 1,
                                        .targets = &target};
    const WGPURenderPipelineDescriptor desc = {
        .label = UNLOST_STRING("sprites"),
        .layout = shader->layout,
        .vertex = {.module = shader->module,
                   .entryPoint = UNLOST_STRING("ul_place"),
                   .bufferCount = 1,
                   .buffers = &instances},
        .primitive.topology = WGPUPrimitiveTopology_TriangleStrip,
        .multisample = {.count = 1, .mask = ~0u},
        .fragment = &fragment,
    };
    return wgpuDeviceCreateRenderPipeline(unlost_engine_device(shader->engine), &desc);
}

WGPURenderPipeline ul_shader_pipeline(unlost_sprite_shader *shader, WGPUTextureFormat format,
                                      unlost_blend blend)
{
    size_t i = 0;
    while (shader->pipelines[i].format && shader->pipelines[i].format != format) {
        i++;
        assert(i < UL_TARGET_FORMATS);
    }
    shader->pipelines[i].format = format;
    WGPURenderPipeline *pipeline = &shader->pipelines[i].by_blend[blend];
    if (!*pipeline)
        *pipeline = make_pipeline(shader, format, blend);
    return *pipeline;
}

static void make_layouts(unlost_sprite_shader *shader)
{
    WGPUBindGroupLayoutEntry entries[UL_SPRITE_BINDINGS] = {
        {.visibility = WGPUShaderStage_Vertex | WGPUShaderStage_Fragment,
         .buffer.type = WGPUBufferBindingType_Uniform}};
    for (uint32_t i = 1; i < UL_SPRITE_BINDINGS; i += 2) {
        entries[i] =
            (WGPUBindGroupLayoutEntry){.binding = i,
                                       .visibility = WGPUShaderStage_Fragment,
                                       .texture = {.sampleType = WGPUTextureSampleType_Float,
                                                   .viewDimension = WGPUTextureViewDimension_2D}};
        entries[i + 1] =
            (WGPUBindGroupLayoutEntry){.binding = i + 1,
                                       .visibility = WGPUShaderStage_Fragment,
                                       .sampler.type = WGPUSamplerBindingType_Filtering};
    }
    WGPUDevice device = unlost_engine_device(shader->engine);
    shader->group_layout = wgpuDeviceCreateBindGroupLayout(
        device,
        &(WGPUBindGroupLayoutDescriptor){.entryCount = UL_SPRITE_BINDINGS, .entries = entries});
    shader->layout = wgpuDeviceCreatePipelineLayout(
        device, &(WGPUPipelineLayoutDescriptor){.bindGroupLayoutCount = 1,
                                                .bindGroupLayouts = &shader->group_layout});
}

/* The program's source comes first, so that the compiler's line numbers are its own. */
static unlost_sprite_shader *compile(unlost_engine *engine, const char *label, const char *wgsl,
                                     unlost_error *error)
{
    char *source;
    unlost_sprite_shader *shader = calloc(1, sizeof *shader);
    if (!shader || asprintf(&source, "%s\n%s", wgsl, sprite_wgsl) < 0) {
        free(shader);
        unlost_fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "%s: out of memory", label);
        return NULL;
    }
    shader->module = unlost_engine_create_shader(engine, label, source, error);
    free(source);
    if (!shader->module) {
        free(shader);
        return NULL;
    }
    shader->references = 1;
    shader->engine = engine;
    make_layouts(shader);
    return shader;
}

unlost_sprite_shader *ul_plain_shader(unlost_engine *engine, unlost_error *error)
{
    return compile(engine, "sprites", plain_wgsl, error);
}

/* On the heap, since a scope that meets a loss is answered after its caller has gone on. */
typedef struct verdict {
    unsigned holders;
    bool answered;
    unlost_error error;
} verdict;

static void on_verdict(WGPUPopErrorScopeStatus status, WGPUErrorType type, WGPUStringView message,
                       void *userdata, void *unused)
{
    (void)unused;
    verdict *result = userdata;
    result->answered = status == WGPUPopErrorScopeStatus_Success;
    if (result->answered && type != WGPUErrorType_NoError)
        unlost_fail(&result->error, UNLOST_ERROR_BAD_DATA, "%.*s",
                    message.length == WGPU_STRLEN ? -1 : (int)message.length, message.data);
    if (--result->holders == 0)
        free(result);
}

/* Source that compiles may still not fit the pipeline, say by a binding of its own. Drawing with
 * that would end the process. */
static unlost_status try_pipeline(unlost_sprite_shader *shader, const char *label,
                                  unlost_error *error)
{
    verdict *result = calloc(1, sizeof *result);
    if (!result)
        return unlost_fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "%s: out of memory", label);
    result->holders = 2;
    WGPUDevice device = unlost_engine_device(shader->engine);
    wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
    ul_shader_pipeline(shader, WGPUTextureFormat_RGBA8Unorm, UNLOST_BLEND_NORMAL);
    wgpuDevicePopErrorScope(
        device, (WGPUPopErrorScopeCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                                .callback = on_verdict,
                                                .userdata1 = result});
    unlost_status status = result->error.status;
    if (status != UNLOST_OK)
        unlost_fail(error, status, "%s: %s", label, result->error.message);
    else if (!result->answered || unlost_get_state(device) != UNLOST_RUNNING)
        status = unlost_fail(error, UNLOST_ERROR_DEVICE_LOST,
                             "%s: cannot be checked while the device is away", label);
    if (--result->holders == 0)
        free(result);
    return status;
}

unlost_sprite_shader *unlost_sprite_shader_create(unlost_engine *engine, const char *label,
                                                  const char *wgsl, unlost_error *error)
{
    if (!engine || !wgsl) {
        unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "a shader needs an engine and a source");
        return NULL;
    }
    label = label ? label : "sprite shader";
    /* A loss voids the check. Compiling again waits for the device, where that is allowed. */
    unlost_error why;
    for (int attempt = 0; attempt < CHECK_ATTEMPTS; attempt++) {
        unlost_sprite_shader *shader = compile(engine, label, wgsl, &why);
        if (shader && try_pipeline(shader, label, &why) == UNLOST_OK)
            return shader;
        unlost_sprite_shader_release(shader);
        if (why.status != UNLOST_ERROR_DEVICE_LOST)
            break;
    }
    if (error)
        *error = why;
    return NULL;
}

void unlost_sprite_shader_release(unlost_sprite_shader *shader)
{
    if (!shader || --shader->references > 0)
        return;
    for (size_t format = 0; format < UL_TARGET_FORMATS; format++)
        for (size_t blend = 0; blend <= UNLOST_BLEND_REPLACE; blend++)
            if (shader->pipelines[format].by_blend[blend])
                wgpuRenderPipelineRelease(shader->pipelines[format].by_blend[blend]);
    wgpuPipelineLayoutRelease(shader->layout);
    wgpuBindGroupLayoutRelease(shader->group_layout);
    wgpuShaderModuleRelease(shader->module);
    free(shader);
}
