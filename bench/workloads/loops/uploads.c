/* Loops that send bytes to the GPU. */
#include <string.h>

#include "loop.h"

enum {
    OBJECT_BYTES = 64,
    BELT_USED = 4096,
    TILE = 128,
    TILE_BYTES = TILE * TILE * 4,
    TILES = 16, /* In each frame. */
    SAMPLES = 1 << 16,
    VIDEO_WIDTH = 1920,
    VARIANTS = 64 /* Each frame sends the noise from another word on. */
};

static uint32_t size;
static uint32_t *noise;
static WGPUBuffer upload, target;
static WGPUTexture picture;
static WGPUComputePipeline pipeline;
static WGPUBindGroup group;

static void end_frame(WGPUCommandEncoder encoder, uint32_t threads)
{
    loop_dispatch(encoder, pipeline, group, threads);
    bench_submit(&loop_gpu, encoder);
}

static WGPUBuffer prepare_writes(uint32_t objects)
{
    size = objects;
    noise = loop_noise(size + VARIANTS + OBJECT_BYTES, 1);
    target = loop_storage((uint64_t)size * 2 * OBJECT_BYTES);
    pipeline = loop_pipeline("advance");
    group = LOOP_GROUP(pipeline, LOOP_BUFFER(0, target));
    return target;
}

/* The host writes half of each object, and the GPU all of it. */
static void write_objects(uint32_t frame)
{
    for (uint32_t i = 0; i < size; i++)
        wgpuQueueWriteBuffer(loop_gpu.queue, target, (uint64_t)i * 2 * OBJECT_BYTES,
                             noise + i + (frame % VARIANTS), OBJECT_BYTES);
    end_frame(loop_encoder(), size * 2 * OBJECT_BYTES / 4);
    bench_wait(&loop_gpu);
}

static WGPUBuffer prepare_table(uint32_t mib)
{
    const uint64_t bytes = (uint64_t)mib * LOOP_MIB;
    noise = loop_noise(bytes / 4, 6);
    target = loop_storage(bytes);
    wgpuQueueWriteBuffer(loop_gpu.queue, target, 0, noise, bytes);
    pipeline = loop_pipeline("advance");
    group = LOOP_GROUP(pipeline, LOOP_BUFFER(0, target));
    return target;
}

static void change_table(uint32_t frame)
{
    (void)frame;
    end_frame(loop_encoder(), SAMPLES);
    bench_wait(&loop_gpu);
}

static WGPUBuffer prepare_belt(uint32_t chunk_mib)
{
    noise = loop_noise(BELT_USED + VARIANTS, 2);
    const WGPUBufferDescriptor chunk = {.usage = WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc,
                                        .size = (uint64_t)chunk_mib * LOOP_MIB,
                                        .mappedAtCreation = true};
    upload = wgpuDeviceCreateBuffer(loop_gpu.device, &chunk);
    target = loop_storage(BELT_USED);
    WGPUBuffer state = loop_storage(BELT_USED);
    pipeline = loop_pipeline("add_input");
    group = LOOP_GROUP(pipeline, LOOP_BUFFER(0, state), LOOP_BUFFER(1, target));
    return state;
}

static void use_belt(uint32_t frame)
{
    memcpy(wgpuBufferGetMappedRange(upload, 0, BELT_USED), noise + (frame % VARIANTS), BELT_USED);
    wgpuBufferUnmap(upload);
    WGPUCommandEncoder encoder = loop_encoder();
    wgpuCommandEncoderCopyBufferToBuffer(encoder, upload, 0, target, 0, BELT_USED);
    end_frame(encoder, BELT_USED / 4);
    loop_map(upload, WGPUMapMode_Write);
    bench_wait(&loop_gpu);
}

static WGPUBuffer accumulate_picture(WGPUExtent3D extent, uint32_t samples)
{
    picture = loop_texture(WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst, extent);
    WGPUBuffer state = loop_storage((uint64_t)samples * 4);
    pipeline = loop_pipeline("add_picture");
    WGPUTextureView view = wgpuTextureCreateView(picture, NULL);
    group = LOOP_GROUP(pipeline, LOOP_BUFFER(0, state), {.binding = 2, .textureView = view});
    return state;
}

static WGPUBuffer prepare_atlas(uint32_t tiles_a_side)
{
    size = tiles_a_side;
    noise = loop_noise((TILES * TILE_BYTES / 4) + VARIANTS, 3);
    upload = bench_buffer(&loop_gpu, WGPUBufferUsage_CopySrc, (uint64_t)TILES * TILE_BYTES);
    return accumulate_picture((WGPUExtent3D){size * TILE, size * TILE, 1}, SAMPLES);
}

static void copy_tiles(uint32_t frame)
{
    wgpuQueueWriteBuffer(loop_gpu.queue, upload, 0, noise + (frame % VARIANTS),
                         (size_t)TILES * TILE_BYTES);
    WGPUCommandEncoder encoder = loop_encoder();
    for (uint32_t i = 0; i < TILES; i++) {
        const uint32_t slot = ((frame * TILES) + i) * 7919U % (size * size);
        const WGPUTexelCopyBufferInfo from = {.buffer = upload,
                                              .layout = {.offset = (uint64_t)i * TILE_BYTES,
                                                         .bytesPerRow = TILE * 4,
                                                         .rowsPerImage = TILE}};
        const WGPUTexelCopyTextureInfo to = {.texture = picture,
                                             .origin = {slot % size * TILE, slot / size * TILE, 0}};
        wgpuCommandEncoderCopyBufferToTexture(encoder, &from, &to, &(WGPUExtent3D){TILE, TILE, 1});
    }
    end_frame(encoder, SAMPLES);
    bench_wait(&loop_gpu);
}

static WGPUBuffer prepare_video(uint32_t rows)
{
    size = rows;
    noise = loop_noise(((size_t)VIDEO_WIDTH * size) + VARIANTS, 4);
    return accumulate_picture((WGPUExtent3D){VIDEO_WIDTH, size, 1}, VIDEO_WIDTH * size);
}

static void upload_video(uint32_t frame)
{
    const WGPUTexelCopyBufferLayout rows = {.bytesPerRow = VIDEO_WIDTH * 4, .rowsPerImage = size};
    wgpuQueueWriteTexture(loop_gpu.queue, &(WGPUTexelCopyTextureInfo){.texture = picture},
                          noise + (frame % VARIANTS), (size_t)rows.bytesPerRow * size, &rows,
                          &(WGPUExtent3D){VIDEO_WIDTH, size, 1});
    end_frame(loop_encoder(), VIDEO_WIDTH * size);
    bench_wait(&loop_gpu);
}

const loop loop_writes = {"writes", prepare_writes, write_objects};
const loop loop_table = {"table", prepare_table, change_table};
const loop loop_belt = {"belt", prepare_belt, use_belt};
const loop loop_atlas = {"atlas", prepare_atlas, copy_tiles};
const loop loop_video_in = {"video-in", prepare_video, upload_video};
