#include "text/pipeline.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "text.wgsl.h"
#include "text/text.h"

/* In place, padded with spaces. False if `old` is not there. */
static bool overwrite(char *source, const char *old, const char *replacement)
{
    const size_t length = strlen(old), used = strlen(replacement);
    bool found = false;
    for (char *at = source; (at = strstr(at, old)); at += length) {
        memset(mempcpy(at, replacement, used), ' ', length - used);
        found = true;
    }
    return found;
}

/* HarfBuzz hands the atlas down as a storage pointer, which not every implementation accepts. That
 * parameter becomes a dummy, and the one read goes to our binding, where texels stay 16-bit. */
static WGPUShaderModule compile(unlost_engine *engine, unlost_error *error)
{
    char *source;
    if (asprintf(&source, "%s%s%s", text_wgsl,
                 hb_gpu_shader_source(HB_GPU_SHADER_STAGE_FRAGMENT, HB_GPU_SHADER_LANG_WGSL),
                 hb_gpu_draw_shader_source(HB_GPU_SHADER_STAGE_FRAGMENT, HB_GPU_SHADER_LANG_WGSL)) <
        0) {
        unlost_fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "out of memory for the text shader");
        return NULL;
    }
    WGPUShaderModule module = NULL;
    if (overwrite(source, "ptr<storage, array<vec4<i32>>, read>", "u32") &&
        overwrite(source, "(*hb_gpu_atlas)[offset]", "atlas_texel(offset)"))
        module = unlost_engine_create_shader(engine, "text", source, error);
    else
        unlost_fail(error, UNLOST_ERROR_UNSUPPORTED,
                    "the shader of HarfBuzz %s reads its atlas in a way that is not known",
                    hb_version_string());
    free(source);
    return module;
}

static WGPUBindGroupLayout make_group_layout(WGPUDevice device)
{
    const WGPUBindGroupLayoutEntry entries[] = {
        {.binding = 0,
         .visibility = WGPUShaderStage_Vertex | WGPUShaderStage_Fragment,
         .buffer.type = WGPUBufferBindingType_Uniform},
        {.binding = 1,
         .visibility = WGPUShaderStage_Fragment,
         .buffer.type = WGPUBufferBindingType_ReadOnlyStorage},
    };
    return wgpuDeviceCreateBindGroupLayout(
        device, &(WGPUBindGroupLayoutDescriptor){.entryCount = 2, .entries = entries});
}

WGPURenderPipeline ul_text_pipeline(unlost_engine *engine, WGPUTextureFormat format,
                                    WGPUBindGroupLayout *group_layout, unlost_error *error)
{
    WGPUShaderModule module = compile(engine, error);
    if (!module)
        return NULL;
    WGPUDevice device = unlost_engine_device(engine);
    *group_layout = make_group_layout(device);
    WGPUPipelineLayout layout = wgpuDeviceCreatePipelineLayout(
        device, &(WGPUPipelineLayoutDescriptor){.bindGroupLayoutCount = 1,
                                                .bindGroupLayouts = group_layout});

    const WGPUVertexAttribute attributes[] = {
        {.format = WGPUVertexFormat_Float32x3, .offset = offsetof(ul_glyph_instance, x)},
        {.format = WGPUVertexFormat_Sint16x4,
         .offset = offsetof(ul_glyph_instance, glyph.left),
         .shaderLocation = 1},
        {.format = WGPUVertexFormat_Uint32,
         .offset = offsetof(ul_glyph_instance, glyph.location),
         .shaderLocation = 2},
    };
    const WGPUVertexBufferLayout instances = {.stepMode = WGPUVertexStepMode_Instance,
                                              .arrayStride = sizeof(ul_glyph_instance),
                                              .attributeCount = 3,
                                              .attributes = attributes};
    const WGPUBlendComponent over = {WGPUBlendOperation_Add, WGPUBlendFactor_One,
                                     WGPUBlendFactor_OneMinusSrcAlpha};
    const WGPUColorTargetState target = {.format = format,
                                         .blend = &(WGPUBlendState){over, over},
                                         .writeMask = WGPUColorWriteMask_All};
    const WGPURenderPipelineDescriptor desc = {
        .label = UNLOST_STRING("text"),
        .layout = layout,
        .vertex = {.module = module,
                   .entryPoint = UNLOST_STRING("place"),
                   .bufferCount = 1,
                   .buffers = &instances},
        .primitive.topology = WGPUPrimitiveTopology_TriangleStrip,
        .multisample = {.count = 1, .mask = ~0u},
        .fragment = &(WGPUFragmentState){.module = module,
                                         .entryPoint = UNLOST_STRING("cover"),
                                         .targetCount = 1,
                                         .targets = &target},
    };
    WGPURenderPipeline pipeline = wgpuDeviceCreateRenderPipeline(device, &desc);
    wgpuPipelineLayoutRelease(layout);
    wgpuShaderModuleRelease(module);
    return pipeline;
}
