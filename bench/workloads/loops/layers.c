/* Meshes with a bind group each, all of which name one large texture array. */
#include <stdlib.h>

#include "loop.h"

enum {
    LAYERS = 2048,
    TARGET_SIDE = 256,
    UNIFORM_STRIDE = 256
};

static uint32_t mesh_count;
static WGPUBindGroup *groups;
static WGPURenderPipeline pipeline;
static WGPUTexture target;
static WGPUTextureView target_view;
static WGPUBuffer pixels;

static WGPUTextureView load_array(void)
{
    const WGPUExtent3D size = {4, 4, LAYERS};
    WGPUTexture array =
        loop_texture(WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst, size);
    const size_t texels = (size_t)size.width * size.height * size.depthOrArrayLayers;
    uint32_t *noise = loop_noise(texels, 6);
    const WGPUTexelCopyBufferLayout rows = {.bytesPerRow = size.width * 4,
                                            .rowsPerImage = size.height};
    wgpuQueueWriteTexture(loop_gpu.queue, &(WGPUTexelCopyTextureInfo){.texture = array}, noise,
                          texels * 4, &rows, &size);
    free(noise);
    return wgpuTextureCreateView(array, NULL);
}

static WGPURenderPipeline make_pipeline(void)
{
    const WGPUColorTargetState color = {.format = WGPUTextureFormat_RGBA8Unorm,
                                        .writeMask = WGPUColorWriteMask_All};
    const WGPUFragmentState fragment = {.module = loop_shaders(),
                                        .entryPoint = BENCH_TEXT("shade_mesh"),
                                        .targetCount = 1,
                                        .targets = &color};
    const WGPURenderPipelineDescriptor descriptor = {
        .vertex = {.module = loop_shaders(), .entryPoint = BENCH_TEXT("place_mesh")},
        .primitive.topology = WGPUPrimitiveTopology_TriangleList,
        .multisample = {.count = 1, .mask = UINT32_MAX},
        .fragment = &fragment};
    return wgpuDeviceCreateRenderPipeline(loop_gpu.device, &descriptor);
}

static WGPUBuffer prepare(uint32_t count)
{
    mesh_count = count;
    pipeline = make_pipeline();
    WGPUTextureView array = load_array();
    WGPUBindGroupLayout layout = wgpuRenderPipelineGetBindGroupLayout(pipeline, 0);
    WGPUBuffer places =
        bench_buffer(&loop_gpu, WGPUBufferUsage_Uniform, (uint64_t)count * UNIFORM_STRIDE);
    groups = (WGPUBindGroup *)bench_allocate(count, sizeof(WGPUBindGroup));
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t offset = (uint64_t)i * UNIFORM_STRIDE;
        wgpuQueueWriteBuffer(loop_gpu.queue, places, offset, &i, sizeof i);
        const WGPUBindGroupEntry entries[] = {
            {.binding = 6, .textureView = array},
            {.binding = 7, .buffer = places, .offset = offset, .size = 16}};
        const WGPUBindGroupDescriptor group = {
            .layout = layout, .entryCount = 2, .entries = entries};
        groups[i] = wgpuDeviceCreateBindGroup(loop_gpu.device, &group);
    }
    target = loop_texture(WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc,
                          (WGPUExtent3D){TARGET_SIDE, TARGET_SIDE, 1});
    target_view = wgpuTextureCreateView(target, NULL);
    pixels = loop_storage((uint64_t)TARGET_SIDE * TARGET_SIDE * 4);
    return pixels;
}

static void draw(uint32_t frame)
{
    (void)frame;
    const WGPURenderPassColorAttachment color = {.view = target_view,
                                                 .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                                 .loadOp = WGPULoadOp_Clear,
                                                 .storeOp = WGPUStoreOp_Store};
    WGPUCommandEncoder encoder = loop_encoder();
    WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(
        encoder,
        &(WGPURenderPassDescriptor){.colorAttachmentCount = 1, .colorAttachments = &color});
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    for (uint32_t i = 0; i < mesh_count; i++) {
        wgpuRenderPassEncoderSetBindGroup(pass, 0, groups[i], 0, NULL);
        wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    }
    wgpuRenderPassEncoderEnd(pass);
    wgpuRenderPassEncoderRelease(pass);
    const WGPUTexelCopyBufferInfo to = {
        .buffer = pixels, .layout = {.bytesPerRow = TARGET_SIDE * 4, .rowsPerImage = TARGET_SIDE}};
    wgpuCommandEncoderCopyTextureToBuffer(encoder, &(WGPUTexelCopyTextureInfo){.texture = target},
                                          &to, &(WGPUExtent3D){TARGET_SIDE, TARGET_SIDE, 1});
    bench_submit(&loop_gpu, encoder);
    bench_wait(&loop_gpu);
}

const loop loop_layers = {"layers", prepare, draw};
