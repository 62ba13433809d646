#include <stdio.h>

#include "props.h"

enum {
    BYTES = 256,
    BLOCK_BYTES = 64 << 10, /* What a checkpoint compares large buffers by. */
    BLOCKS = 33,            /* The last one is short. */
    LARGE_BYTES = ((BLOCKS - 1) * BLOCK_BYTES) + 1028,
};

static WGPUBuffer written_on_gpu(scene *s, WGPUBufferUsage usage, uint32_t seed)
{
    WGPUBuffer buffer = noise(s, usage | WGPUBufferUsage_CopyDst, BYTES, seed);
    fill_on_gpu(s, buffer, BYTES / 2, seed + 100);
    const uint32_t word = 0x01020304;
    wgpuQueueWriteBuffer(s->gpu.queue, buffer, 8, &word, sizeof word);
    wgpuQueueSubmit(s->gpu.queue, 0, NULL);
    return buffer;
}

SCENARIO(buffers_of_every_usage_come_back)
{
    WGPUBuffer buffers[10];
    size_t count = 0;
    for (WGPUBufferUsage usage = WGPUBufferUsage_CopySrc; usage <= WGPUBufferUsage_QueryResolve;
         usage <<= 1)
        buffers[count++] = written_on_gpu(s, usage | WGPUBufferUsage_CopySrc, (uint32_t)usage);
    lose_device(s);
    for (size_t i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "usage %#x", (unsigned)wgpuBufferGetUsage(buffers[i]));
        observe_buffer(s, buffers[i], name);
    }
}

SCENARIO(buffers_that_the_program_cannot_copy_come_back)
{
    WGPUComputePipeline stir =
        OWN(s, test_compute_pipeline(
                   &s->gpu, WGSL_STIR
                   "@group(0) @binding(0) var<storage, read_write> state: array<u32>;"
                   "@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {"
                   "  state[id.x] = stir(state[id.x], id.x); }"));
    WGPUBuffer storage = noise(s, WGPUBufferUsage_Storage, BYTES, 1);
    run(s, stir, OWN(s, test_bind_buffers(&s->gpu, stir, 1, &storage)), BYTES / 4);
    WGPUBuffer uniform = written_on_gpu(s, WGPUBufferUsage_Uniform, 2);
    WGPUBuffer vertices = written_on_gpu(s, WGPUBufferUsage_Vertex, 3);
    const uint16_t order[] = {5, 40, 2, 9, 1, 33, 60, 20, 7, 3, 50, 11};
    WGPUBuffer indices = OWN(s, test_buffer(&s->gpu, WGPUBufferUsage_Index, sizeof order, order));
    lose_device(s);

    const WGPUVertexAttribute word = {.format = WGPUVertexFormat_Unorm8x4};
    const WGPUVertexBufferLayout layout = {.stepMode = WGPUVertexStepMode_Vertex,
                                           .arrayStride = 4,
                                           .attributeCount = 1,
                                           .attributes = &word};
    WGPURenderPipeline show =
        painter(s,
                "@group(0) @binding(0) var<storage> stored: array<u32>;"
                "@group(0) @binding(1) var<uniform> fixed: array<vec4u, 16>;"
                "@vertex fn place(@location(0) v: vec4f) -> @builtin(position) vec4f {"
                "  return vec4f(v.xy * 4 - 2, 0, 1); }"
                "@fragment fn paint(@builtin(position) at: vec4f) -> @location(0) vec4f {"
                "  let i = (u32(at.x) + 16 * u32(at.y)) % 64;"
                "  return unpack4x8unorm(stored[i] ^ fixed[i / 4][i % 4]); }",
                WGPUTextureFormat_RGBA8Unorm,
                (WGPURenderPipelineDescriptor){.vertex = {.bufferCount = 1, .buffers = &layout}});
    WGPUBindGroup group =
        group_of(s, wgpuRenderPipelineGetBindGroupLayout(show, 0), 2,
                 (WGPUBindGroupEntry[]){{.buffer = storage}, {.buffer = uniform}});
    WGPUTexture picture = canvas(s);
    WGPUCommandEncoder encoder = new_encoder(s);
    WGPURenderPassEncoder pass = begin_painting(s, encoder, picture, (WGPURenderPassDescriptor){0});
    wgpuRenderPassEncoderSetPipeline(pass, show);
    wgpuRenderPassEncoderSetBindGroup(pass, 0, group, 0, NULL);
    wgpuRenderPassEncoderSetVertexBuffer(pass, 0, vertices, 0, BYTES);
    wgpuRenderPassEncoderSetIndexBuffer(pass, indices, WGPUIndexFormat_Uint16, 0, sizeof order);
    wgpuRenderPassEncoderDrawIndexed(pass, TEST_COUNT(order), 1, 0, 0, 0);
    end_painting(s, encoder, pass);
    observe_image(s, picture, "what they draw");
}

static void observe_mappable(scene *s, WGPUBuffer buffer, const char *name)
{
    assert_true(test_read_mappable(&s->gpu, buffer, new_observation(s, BYTES, "%s", name), BYTES));
}

static void write_through_map(scene *s, WGPUBuffer buffer, uint32_t seed)
{
    assert_true(test_map(&s->gpu, buffer, WGPUMapMode_Write));
    test_fill(wgpuBufferGetMappedRange(buffer, 64, 32), 32, seed);
    wgpuBufferUnmap(buffer);
}

SCENARIO(mappable_buffers_come_back)
{
    WGPUBuffer download = written_on_gpu(s, WGPUBufferUsage_MapRead, 1);
    WGPUBuffer upload = noise(s, WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc, BYTES, 2);
    write_through_map(s, upload, 3);
    lose_device(s);
    observe_mappable(s, download, "MapRead");
    observe_buffer(s, upload, "MapWrite, copied");
    assert_true(test_map(&s->gpu, upload, WGPUMapMode_Write));
    memcpy(new_observation(s, BYTES, "MapWrite, mapped"),
           wgpuBufferGetMappedRange(upload, 0, BYTES), BYTES);
    wgpuBufferUnmap(upload);
}

SCENARIO_WITH(TEST_FEATURE_MAPPABLE_STORAGE, mappable_storage_buffers_come_back)
{
    WGPUComputePipeline stir =
        OWN(s, test_compute_pipeline(
                   &s->gpu, WGSL_STIR
                   "@group(0) @binding(0) var<storage, read_write> state: array<u32>;"
                   "@compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {"
                   "  state[id.x] = stir(state[id.x], 7); }"));
    WGPUBuffer buffer = noise(
        s, WGPUBufferUsage_MapRead | WGPUBufferUsage_MapWrite | WGPUBufferUsage_Storage, BYTES, 1);
    WGPUBindGroup group = OWN(s, test_bind_buffers(&s->gpu, stir, 1, &buffer));
    run(s, stir, group, BYTES / 4);
    write_through_map(s, buffer, 2);
    run(s, stir, group, BYTES / 8);
    lose_device(s);
    observe_mappable(s, buffer, "the buffer");
}

/* Buffer copies move whole words, so only a texture copy reaches the last bytes. */
SCENARIO(the_last_bytes_of_a_buffer_of_odd_size_come_back)
{
    const WGPUTextureUsage copies = WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst;
    static const uint32_t sizes[] = {9, 10, 11, 255};
    WGPUBuffer buffers[TEST_COUNT(sizes)];
    uint8_t bytes[BYTES];
    test_fill(bytes, sizeof bytes, 1);
    const WGPUTexelCopyBufferLayout row = {.bytesPerRow = BYTES, .rowsPerImage = 1};

    for (size_t i = 0; i < TEST_COUNT(sizes); i++) {
        const WGPUExtent3D size = {sizes[i], 1, 1};
        const WGPUTexelCopyTextureInfo source = {
            .texture = test_texture(&s->gpu, WGPUTextureFormat_R8Uint, copies, sizes[i], 1, 1)};
        wgpuQueueWriteTexture(s->gpu.queue, &source, bytes, sizeof bytes, &row, &size);
        buffers[i] = OWN(s, test_buffer(&s->gpu, STORAGE, sizes[i], NULL));
        WGPUCommandEncoder encoder = new_encoder(s);
        wgpuCommandEncoderCopyTextureToBuffer(encoder, &source,
                                              &(WGPUTexelCopyBufferInfo){row, buffers[i]}, &size);
        test_submit(&s->gpu, encoder);
        wgpuTextureRelease(source.texture);
    }
    lose_device(s);

    for (size_t i = 0; i < TEST_COUNT(sizes); i++) {
        assert_int_equal(wgpuBufferGetSize(buffers[i]), sizes[i]);
        const WGPUTexelCopyTextureInfo sink = {
            .texture =
                OWN(s, test_texture(&s->gpu, WGPUTextureFormat_R8Uint, copies, sizes[i], 1, 1))};
        WGPUCommandEncoder encoder = new_encoder(s);
        wgpuCommandEncoderCopyBufferToTexture(encoder, &(WGPUTexelCopyBufferInfo){row, buffers[i]},
                                              &sink, &(WGPUExtent3D){sizes[i], 1, 1});
        test_submit(&s->gpu, encoder);
        uint8_t *seen = new_observation(s, sizes[i], "a buffer of %u bytes", sizes[i]);
        assert_true(test_read_texture(&s->gpu, sink.texture, 1, seen));
        if (s->way == UNBROKEN)
            assert_memory_equal(seen, bytes, sizes[i]);
    }
}

typedef struct large {
    WGPUBuffer buffer, spot;
    WGPUComputePipeline pipeline;
    WGPUBindGroup group;
} large;

/* `spot` is the first word to change, the step between words, and whether to swap instead. */
static large make_large(scene *s)
{
    large l = {
        .buffer = noise(s, STORAGE, LARGE_BYTES, 1),
        .spot = noise(s, WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst, 16, 2),
        .pipeline =
            OWN(s, test_compute_pipeline(
                       &s->gpu,
                       "@group(0) @binding(0) var<storage, read_write> state: array<u32>;"
                       "@group(0) @binding(1) var<uniform> spot: vec4u;"
                       "@compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {"
                       "  let i = spot.x + id.x * spot.y; let old = state[i];"
                       "  if (spot.z == 0) { state[i] = old ^ 0x80000000u; }"
                       "  else { state[i] = state[i + 1]; state[i + 1] = old; } }")),
    };
    l.group = OWN(s, test_bind_buffers(&s->gpu, l.pipeline, 2, (WGPUBuffer[]){l.buffer, l.spot}));
    return l;
}

static void change_blocks(scene *s, const large *l, uint32_t first_byte, uint32_t count, bool swap)
{
    const uint32_t spot[4] = {first_byte / 4, BLOCK_BYTES / 4, swap};
    wgpuQueueWriteBuffer(s->gpu.queue, l->spot, 0, spot, sizeof spot);
    run(s, l->pipeline, l->group, count);
    settle(s);
}

static void host_write(scene *s, const large *l, uint32_t offset, uint32_t seed)
{
    uint8_t bytes[64];
    test_fill(bytes, sizeof bytes, seed);
    wgpuQueueWriteBuffer(s->gpu.queue, l->buffer, offset, bytes, sizeof bytes);
    wgpuQueueSubmit(s->gpu.queue, 0, NULL);
}

SCENARIO(large_buffers_come_back_however_many_blocks_change)
{
    const large l = make_large(s);
    change_blocks(s, &l, 0, 1, false);
    change_blocks(s, &l, (3 * BLOCK_BYTES) - 4, 2, false);
    change_blocks(s, &l, LARGE_BYTES - 4, 1, false);
    change_blocks(s, &l, 9 * BLOCK_BYTES, 1, true); /* A sum or an XOR would miss this one. */
    lose_device(s);
    observe_buffer(s, l.buffer, "after few blocks changed");

    change_blocks(s, &l, 400, BLOCKS, false);
    change_blocks(s, &l, 5 * BLOCK_BYTES, 1, false);
    lose_device(s);
    observe_buffer(s, l.buffer, "after all blocks changed");

    host_write(s, &l, BLOCK_BYTES - 32, 3);
    change_blocks(s, &l, BLOCK_BYTES + 2000, 2, false);
    host_write(s, &l, LARGE_BYTES - 64, 4);
    change_blocks(s, &l, 20 * BLOCK_BYTES, 1, false);
    lose_device(s);
    observe_buffer(s, l.buffer, "after host writes");
}

/* The block ends as the last checkpoint saw it, though the saved copy has changed meanwhile. */
SCENARIO(a_block_that_the_gpu_changes_back_after_a_host_write_comes_back)
{
    const large l = make_large(s);
    uint32_t word = 0;
    test_fill(&word, sizeof word, 1);
    change_blocks(s, &l, BLOCK_BYTES, 1, false);
    change_blocks(s, &l, 2 * BLOCK_BYTES, 1, false);
    word ^= 0x80000000U;
    wgpuQueueWriteBuffer(s->gpu.queue, l.buffer, 0, &word, sizeof word);
    wgpuQueueSubmit(s->gpu.queue, 0, NULL);
    settle(s);
    change_blocks(s, &l, 0, 1, false);
    lose_device(s);
    observe_buffer(s, l.buffer, "the buffer");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buffers_of_every_usage_come_back),
        cmocka_unit_test(buffers_that_the_program_cannot_copy_come_back),
        cmocka_unit_test(mappable_buffers_come_back),
        cmocka_unit_test(mappable_storage_buffers_come_back),
        cmocka_unit_test(the_last_bytes_of_a_buffer_of_odd_size_come_back),
        cmocka_unit_test(large_buffers_come_back_however_many_blocks_change),
        cmocka_unit_test(a_block_that_the_gpu_changes_back_after_a_host_write_comes_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
