#include "programs/program.h"

typedef struct state {
    WGPUComputePipeline pipeline;
    WGPUBindGroupLayout layout;
    WGPUBuffer total;
} state;

static const char shader[] =
    "@group(0) @binding(0) var<storage, read_write> total: array<u32>;\n"
    "@group(0) @binding(1) var<storage> chunk: array<u32>;\n"
    "@group(0) @binding(2) var tile: texture_2d<u32>;\n"
    "@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {\n"
    "    let side = textureDimensions(tile).x;\n"
    "    let texel = textureLoad(tile, vec2u(id.x % side, id.x / side), 0).x;\n"
    "    total[id.x] = total[id.x] * 31u + (chunk[id.x] ^ texel);\n"
    "}\n";

static void start(job *self)
{
    state *s = self->state;
    s->pipeline = test_compute_pipeline(self->gpu, shader);
    s->layout = wgpuComputePipelineGetBindGroupLayout(s->pipeline, 0);
    s->total = test_buffer(self->gpu, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc,
                           job_bytes(self), NULL);
}

static WGPUTexture load_tile(job *self)
{
    WGPUTexture tile = test_texture(self->gpu, WGPUTextureFormat_R32Uint,
                                    WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst,
                                    self->side, self->side, 1);
    const WGPUTexelCopyTextureInfo to = {.texture = tile, .aspect = WGPUTextureAspect_All};
    const WGPUTexelCopyBufferLayout layout = {.bytesPerRow = self->side * 4,
                                              .rowsPerImage = self->side};
    const WGPUExtent3D size = {self->side, self->side, 1};
    void *texels = test_malloc(job_bytes(self));
    test_fill(texels, job_bytes(self), ~self->steps);
    wgpuQueueWriteTexture(self->gpu->queue, &to, texels, job_bytes(self), &layout, &size);
    test_free(texels);
    return tile;
}

static void step(job *self)
{
    const state *s = self->state;
    WGPUBuffer chunk = job_seeded_buffer(self, WGPUBufferUsage_Storage, self->steps);
    WGPUTexture tile = load_tile(self);
    WGPUTextureView view = wgpuTextureCreateView(tile, NULL);
    const WGPUBindGroupEntry entries[] = {
        {.binding = 0, .buffer = s->total, .size = WGPU_WHOLE_SIZE},
        {.binding = 1, .buffer = chunk, .size = WGPU_WHOLE_SIZE},
        {.binding = 2, .textureView = view},
    };
    const WGPUBindGroupDescriptor descriptor = {
        .layout = s->layout, .entryCount = TEST_COUNT(entries), .entries = entries};
    WGPUBindGroup group = wgpuDeviceCreateBindGroup(self->gpu->device, &descriptor);

    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(self->gpu->device, NULL);
    test_dispatch(encoder, s->pipeline, group, self->side * self->side / 64);
    test_submit(self->gpu, encoder);

    if (self->steps % 2 == 0) {
        wgpuBufferDestroy(chunk);
        wgpuTextureDestroy(tile);
    }
    wgpuBindGroupRelease(group);
    wgpuTextureViewRelease(view);
    wgpuTextureRelease(tile);
    wgpuBufferRelease(chunk);
}

static void finish(job *self)
{
    const state *s = self->state;
    job_record_buffer(self, s->total);
    wgpuBufferRelease(s->total);
    wgpuBindGroupLayoutRelease(s->layout);
    wgpuComputePipelineRelease(s->pipeline);
}

const program streaming = {"streaming", sizeof(state), false, start, step, finish};
