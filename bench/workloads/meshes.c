/* A grid of quads, each with a vertex buffer, an index buffer, a texture and a bind group of its
 * own. The first frame draws them all, and later ones IN_VIEW of them. Frame N is submission N. */
#include <math.h>
#include <stdlib.h>

#include "figures.h"
#include "gpu.h"
#include "meshes.wgsl.h"

#pragma weak unlost_retain_texture
#pragma weak unlost_supply

enum {
    TARGET_SIDE = 256,
    TEXEL = 4
};

typedef struct mesh {
    WGPUBuffer corners, triangles;
    WGPUBindGroup group;
} mesh;

typedef struct scene {
    bench_gpu gpu;
    WGPURenderPipeline pipeline;
    WGPUBindGroupLayout layout;
    WGPUSampler sampler;
    WGPUBuffer tint;
    WGPUTexture target;
    WGPUTextureView view;
    mesh *meshes;
} scene;

static uint32_t mesh_count;
static WGPUExtent3D picture_size;
static bool with_sources;

static size_t picture_texels(void)
{
    return (size_t)picture_size.width * picture_size.height;
}

/* Picture N is the stretch of one endless noise that starts at N, so no two are alike. */
static uint32_t *make_noise(size_t first, size_t count)
{
    uint32_t *texels = bench_allocate(count, TEXEL);
    for (size_t i = 0; i < count; i++) {
        const uint32_t mixed = (uint32_t)(first + i + 1) * 0x2c1b3c6dU;
        texels[i] = (mixed ^ (mixed >> 15)) * 0x297a2d39U;
    }
    return texels;
}

static unlost_status supply_picture(unlost_reload *reload, void *index)
{
    uint32_t *texels = make_noise((uintptr_t)index, picture_texels());
    const unlost_status status = unlost_supply(reload, 0, 0, texels, picture_texels() * TEXEL);
    free(texels);
    return status;
}

static WGPUTexture make_texture(const scene *world, WGPUTextureUsage usage, WGPUExtent3D size)
{
    const WGPUTextureDescriptor descriptor = {.usage = usage,
                                              .dimension = WGPUTextureDimension_2D,
                                              .size = size,
                                              .format = WGPUTextureFormat_RGBA8Unorm,
                                              .mipLevelCount = 1,
                                              .sampleCount = 1};
    return wgpuDeviceCreateTexture(world->gpu.device, &descriptor);
}

static void prepare(scene *world)
{
    const WGPUVertexAttribute attributes[] = {
        {.format = WGPUVertexFormat_Float32x2},
        {.format = WGPUVertexFormat_Float32x2, .offset = 2 * sizeof(float), .shaderLocation = 1}};
    const WGPUVertexBufferLayout corners = {.stepMode = WGPUVertexStepMode_Vertex,
                                            .arrayStride = 4 * sizeof(float),
                                            .attributeCount = 2,
                                            .attributes = attributes};
    const WGPUColorTargetState color = {.format = WGPUTextureFormat_RGBA8Unorm,
                                        .writeMask = WGPUColorWriteMask_All};
    WGPUShaderModule shader = bench_shader(&world->gpu, meshes_wgsl);
    const WGPUFragmentState fragment = {
        .module = shader, .entryPoint = BENCH_TEXT("shade"), .targetCount = 1, .targets = &color};
    const WGPURenderPipelineDescriptor pipeline = {.vertex = {.module = shader,
                                                              .entryPoint = BENCH_TEXT("place"),
                                                              .bufferCount = 1,
                                                              .buffers = &corners},
                                                   .primitive.topology =
                                                       WGPUPrimitiveTopology_TriangleList,
                                                   .multisample = {.count = 1, .mask = UINT32_MAX},
                                                   .fragment = &fragment};
    world->pipeline = wgpuDeviceCreateRenderPipeline(world->gpu.device, &pipeline);
    world->layout = wgpuRenderPipelineGetBindGroupLayout(world->pipeline, 0);
    world->sampler = wgpuDeviceCreateSampler(world->gpu.device, NULL);
    world->tint = bench_buffer(&world->gpu, WGPUBufferUsage_Uniform, 4 * sizeof(float));
    world->target =
        make_texture(world, WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc,
                     (WGPUExtent3D){TARGET_SIDE, TARGET_SIDE, 1});
    world->view = wgpuTextureCreateView(world->target, NULL);
}

static WGPUBuffer upload(const scene *world, WGPUBufferUsage usage, const void *data, size_t size)
{
    WGPUBuffer buffer = bench_buffer(&world->gpu, usage, size);
    wgpuQueueWriteBuffer(world->gpu.queue, buffer, 0, data, size);
    return buffer;
}

static WGPUTextureView load_picture(const scene *world, uint32_t index, const uint32_t *noise)
{
    WGPUTexture texture = make_texture(
        world, WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst, picture_size);
    if (with_sources) {
        const unlost_retention_desc source = {.retention = UNLOST_RETAIN_SOURCE,
                                              .source = supply_picture,
                                              .userdata = (void *)(uintptr_t)index};
        unlost_error error;
        if (unlost_retain_texture(texture, &source, &error) != UNLOST_OK)
            bench_fail("%s", error.message);
    }
    const WGPUTexelCopyBufferLayout rows = {.bytesPerRow = picture_size.width * TEXEL,
                                            .rowsPerImage = picture_size.height};
    wgpuQueueWriteTexture(world->gpu.queue, &(WGPUTexelCopyTextureInfo){.texture = texture},
                          noise + index, picture_texels() * TEXEL, &rows, &picture_size);
    WGPUTextureView view = wgpuTextureCreateView(texture, NULL);
    wgpuTextureRelease(texture);
    return view;
}

static mesh load_mesh(const scene *world, uint32_t index, const uint32_t *noise)
{
    static const uint16_t triangles[] = {0, 1, 3, 0, 3, 2};
    const int columns = (int)ceil(sqrt(mesh_count));
    const div_t cell = div((int)index, columns);
    float corners[4][4];
    for (int i = 0; i < 4; i++) {
        corners[i][2] = (float)(i & 1);
        corners[i][3] = (float)(i >> 1);
        corners[i][0] = (((float)cell.rem + corners[i][2]) * 2 / (float)columns) - 1;
        corners[i][1] = (((float)cell.quot + corners[i][3]) * 2 / (float)columns) - 1;
    }
    mesh made = {.corners = upload(world, WGPUBufferUsage_Vertex, corners, sizeof corners),
                 .triangles = upload(world, WGPUBufferUsage_Index, triangles, sizeof triangles)};

    const WGPUBindGroupEntry entries[] = {
        {.binding = 0, .textureView = load_picture(world, index, noise)},
        {.binding = 1, .sampler = world->sampler},
        {.binding = 2, .buffer = world->tint, .size = WGPU_WHOLE_SIZE}};
    const WGPUBindGroupDescriptor group = {
        .layout = world->layout, .entryCount = 3, .entries = entries};
    made.group = wgpuDeviceCreateBindGroup(world->gpu.device, &group);
    wgpuTextureViewRelease(entries[0].textureView);
    return made;
}

static void draw(const scene *world, uint32_t frame, uint32_t count)
{
    const float tint[] = {1, 1 - ((float)(frame % 16) / 32), 1, 1};
    wgpuQueueWriteBuffer(world->gpu.queue, world->tint, 0, tint, sizeof tint);

    const WGPURenderPassColorAttachment color = {.view = world->view,
                                                 .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                                 .loadOp = WGPULoadOp_Clear,
                                                 .storeOp = WGPUStoreOp_Store};
    const WGPURenderPassDescriptor descriptor = {.colorAttachmentCount = 1,
                                                 .colorAttachments = &color};
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(world->gpu.device, NULL);
    WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(encoder, &descriptor);
    wgpuRenderPassEncoderSetPipeline(pass, world->pipeline);
    for (uint32_t i = 0; i < count; i++) {
        const mesh *drawn = &world->meshes[i];
        wgpuRenderPassEncoderSetVertexBuffer(pass, 0, drawn->corners, 0, WGPU_WHOLE_SIZE);
        wgpuRenderPassEncoderSetIndexBuffer(pass, drawn->triangles, WGPUIndexFormat_Uint16, 0,
                                            WGPU_WHOLE_SIZE);
        wgpuRenderPassEncoderSetBindGroup(pass, 0, drawn->group, 0, NULL);
        wgpuRenderPassEncoderDrawIndexed(pass, 6, 1, 0, 0, 0);
    }
    wgpuRenderPassEncoderEnd(pass);
    wgpuRenderPassEncoderRelease(pass);
    bench_submit(&world->gpu, encoder);
}

static void print_target(const scene *world, const char *name)
{
    const WGPUTexelCopyBufferInfo pixels = {
        .layout = {.bytesPerRow = TARGET_SIDE * TEXEL, .rowsPerImage = TARGET_SIDE},
        .buffer =
            bench_buffer(&world->gpu, WGPUBufferUsage_CopySrc, TARGET_SIDE * TARGET_SIDE * TEXEL)};
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(world->gpu.device, NULL);
    wgpuCommandEncoderCopyTextureToBuffer(encoder,
                                          &(WGPUTexelCopyTextureInfo){.texture = world->target},
                                          &pixels, &(WGPUExtent3D){TARGET_SIDE, TARGET_SIDE, 1});
    bench_submit(&world->gpu, encoder);
    bench_print_buffer(&world->gpu, name, pixels.buffer);
    wgpuBufferRelease(pixels.buffer);
}

static void time_later_frames(const scene *world, uint32_t count, uint32_t in_view)
{
    double *encode_ms = bench_allocate(count, sizeof *encode_ms);
    double all_encode_ms = 0;
    double worst_ms = 0;
    double peak_mib = bench_peak_mib();
    for (uint32_t i = 0; i < count; i++) {
        const double start = bench_now_ms();
        draw(world, i + 1, in_view);
        encode_ms[i] = bench_now_ms() - start;
        all_encode_ms += encode_ms[i];
        bench_wait(&world->gpu);
        worst_ms = fmax(worst_ms, bench_now_ms() - start);
        if (bench_counters(&world->gpu).losses == 0)
            peak_mib = bench_peak_mib();
    }
    bench_print("encode_ms", bench_median(encode_ms, count));
    bench_print("mean_encode_ms", all_encode_ms / count);
    bench_print("worst_ms", worst_ms);
    bench_print("peak_mib", peak_mib);
    bench_print("peak_with_losses_mib", bench_peak_mib());
    free(encode_ms);
}

int main(int argc, char **argv)
{
    if (argc != 7)
        bench_fail("usage: meshes MESHES IN_VIEW FRAMES TEXTURE_WIDTH TEXTURE_HEIGHT SOURCES");
    mesh_count = bench_number("MESHES", argv[1], 1, TARGET_SIDE * TARGET_SIDE);
    const uint32_t in_view = bench_number("IN_VIEW", argv[2], 1, mesh_count);
    const uint32_t frames = bench_number("FRAMES", argv[3], 2, 10000000);
    picture_size = (WGPUExtent3D){bench_number("TEXTURE_WIDTH", argv[4], 1, 8192),
                                  bench_number("TEXTURE_HEIGHT", argv[5], 1, 8192), 1};
    with_sources = bench_number("SOURCES", argv[6], 0, 1);
    if (with_sources && !unlost_retain_texture)
        bench_fail("sources need the layer; start this with `unlost run`");

    static scene world;
    world.meshes = bench_allocate(mesh_count, sizeof *world.meshes);
    uint32_t *noise = make_noise(0, picture_texels() + mesh_count);

    const double start = bench_now_ms();
    world.gpu = bench_open();
    prepare(&world);
    const double prepared = bench_now_ms();
    const double prepared_mib = bench_peak_mib();
    for (uint32_t i = 0; i < mesh_count; i++)
        world.meshes[i] = load_mesh(&world, i, noise);
    free(noise);
    draw(&world, 0, mesh_count);
    bench_wait(&world.gpu);
    const double shown = bench_now_ms();
    bench_print("cold_ms", shown - start);
    bench_print("load_ms", shown - prepared);
    bench_print("load_mib", bench_peak_mib() - prepared_mib);
    bench_print("data_mib", (double)(picture_texels() * TEXEL * mesh_count) / (1 << 20));

    time_later_frames(&world, frames - 1, in_view);
    bench_print_device(&world.gpu);

    /* What was out of view at a loss must come back too. */
    print_target(&world, "last_frame");
    draw(&world, frames, mesh_count);
    print_target(&world, "all_meshes");
    return 0;
}
