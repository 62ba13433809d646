/* Textures whose bytes can be copied. */
#include "formats.h"
#include "props.h"

enum {
    PITCH = 512,
    MAX_ROWS = 64,
};

#define COPIES (WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst)

static uint32_t block_side(const colour_format *f)
{
    return f->type == BLOCK ? 4 : 1;
}

static uint32_t side_at(uint32_t side, uint32_t mip, uint32_t block)
{
    return ((side >> mip ? side >> mip : 1) + block - 1) / block * block;
}

static WGPUExtent3D size_at(WGPUTexture t, const colour_format *f, uint32_t mip)
{
    const bool volume = wgpuTextureGetDimension(t) == WGPUTextureDimension_3D;
    return (WGPUExtent3D){side_at(wgpuTextureGetWidth(t), mip, block_side(f)),
                          side_at(wgpuTextureGetHeight(t), mip, block_side(f)),
                          side_at(wgpuTextureGetDepthOrArrayLayers(t), volume ? mip : 0, 1)};
}

static WGPUTexture create(scene *s, WGPUTextureFormat format, WGPUTextureUsage usage,
                          WGPUTextureDimension dimension, WGPUExtent3D size, uint32_t mips)
{
    const WGPUTextureDescriptor descriptor = {.usage = usage,
                                              .dimension = dimension,
                                              .size = size,
                                              .format = format,
                                              .mipLevelCount = mips,
                                              .sampleCount = 1};
    return OWN(s, wgpuDeviceCreateTexture(s->gpu.device, &descriptor));
}

/* Any bits at all, so that NaNs and both codes of -1 have to survive too. The GPU writes every
 * mip, and then the host one texel. */
static void fill(scene *s, WGPUTexture t, const colour_format *f, WGPUBuffer source)
{
    WGPUCommandEncoder encoder = new_encoder(s);
    for (uint32_t mip = 0; mip < wgpuTextureGetMipLevelCount(t); mip++) {
        const WGPUExtent3D size = size_at(t, f, mip);
        const WGPUTexelCopyBufferInfo from = {
            {.offset = 16 * (f->bytes + mip), .bytesPerRow = PITCH, .rowsPerImage = size.height},
            source};
        wgpuCommandEncoderCopyBufferToTexture(
            encoder, &from, &(WGPUTexelCopyTextureInfo){.texture = t, .mipLevel = mip}, &size);
    }
    test_submit(&s->gpu, encoder);

    const uint8_t texel[16] = {1, 2, 3, 4, 5, 6, 7, 8};
    const WGPUTexelCopyTextureInfo to = {
        .texture = t, .origin = {block_side(f), 0, wgpuTextureGetDepthOrArrayLayers(t) - 1}};
    wgpuQueueWriteTexture(s->gpu.queue, &to, texel, sizeof texel,
                          &(WGPUTexelCopyBufferLayout){.bytesPerRow = f->bytes, .rowsPerImage = 1},
                          &(WGPUExtent3D){block_side(f), block_side(f), 1});
}

static void observe_mips(scene *s, WGPUTexture t, const colour_format *f)
{
    const uint32_t mips = wgpuTextureGetMipLevelCount(t);
    const size_t mip_bytes = (size_t)PITCH * MAX_ROWS;
    WGPUBuffer staging = test_buffer(&s->gpu, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst,
                                     mips * mip_bytes, NULL);
    WGPUCommandEncoder encoder = new_encoder(s);
    for (uint32_t mip = 0; mip < mips; mip++) {
        const WGPUExtent3D size = size_at(t, f, mip);
        const WGPUTexelCopyBufferInfo to = {
            {.offset = mip * mip_bytes, .bytesPerRow = PITCH, .rowsPerImage = size.height},
            staging};
        wgpuCommandEncoderCopyTextureToBuffer(
            encoder, &(WGPUTexelCopyTextureInfo){.texture = t, .mipLevel = mip}, &to, &size);
    }
    test_submit(&s->gpu, encoder);
    uint8_t *bytes =
        new_observation(s, mips * mip_bytes, "%s, %zu bytes a mip", f->name, mip_bytes);
    assert_true(test_read_mappable(&s->gpu, staging, bytes, mips * mip_bytes));
    wgpuBufferRelease(staging);
}

static void every_format(scene *s, bool compressed, WGPUTextureDimension dimension,
                         WGPUExtent3D size, uint32_t mips)
{
    WGPUBuffer source = noise(s, WGPUBufferUsage_CopySrc, (size_t)PITCH * (MAX_ROWS + 1), 1);
    WGPUTexture textures[TEST_COUNT(colour_formats)] = {0};
    for (size_t i = 0; i < TEST_COUNT(colour_formats); i++) {
        const colour_format *f = &colour_formats[i];
        if ((f->type == BLOCK) != compressed)
            continue;
        textures[i] = create(s, f->id, COPIES, dimension, size, mips);
        fill(s, textures[i], f, source);
    }
    wgpuQueueSubmit(s->gpu.queue, 0, NULL);
    wgpuBufferDestroy(source);
    lose_device(s);
    for (size_t i = 0; i < TEST_COUNT(colour_formats); i++)
        if (textures[i])
            observe_mips(s, textures[i], &colour_formats[i]);
}

SCENARIO(one_dimensional_textures_of_every_format_come_back)
{
    every_format(s, false, WGPUTextureDimension_1D, (WGPUExtent3D){19, 1, 1}, 1);
}

SCENARIO(every_mip_and_layer_of_every_format_comes_back)
{
    every_format(s, false, WGPUTextureDimension_2D, (WGPUExtent3D){19, 7, 6}, 5);
}

SCENARIO(every_mip_and_slice_of_volumes_of_every_format_comes_back)
{
    every_format(s, false, WGPUTextureDimension_3D, (WGPUExtent3D){19, 6, 9}, 5);
}

SCENARIO(compressed_textures_come_back_down_to_mips_smaller_than_a_block)
{
    every_format(s, true, WGPUTextureDimension_2D, (WGPUExtent3D){20, 12, 3}, 5);
}

static void observe_texels(scene *s, WGPUTextureView view, const char *name)
{
    WGPUComputePipeline dump = OWN(
        s, test_compute_pipeline(
               &s->gpu,
               "@group(0) @binding(0) var image: texture_2d<f32>;"
               "@group(0) @binding(1) var<storage, read_write> out: array<vec4f>;"
               "@compute @workgroup_size(16) fn main(@builtin(global_invocation_id) id: vec3u) {"
               "  out[id.x] = textureLoad(image, vec2u(id.x % 16, id.x / 16), 0); }"));
    WGPUBuffer out = OWN(s, test_buffer(&s->gpu, STORAGE, 16 * CANVAS_SIDE * CANVAS_SIDE, NULL));
    run(s, dump,
        group_of(s, wgpuComputePipelineGetBindGroupLayout(dump, 0), 2,
                 (WGPUBindGroupEntry[]){{.textureView = view}, {.buffer = out}}),
        CANVAS_SIDE);
    observe_buffer(s, out, name);
}

static WGPUTextureView view_as(scene *s, WGPUTexture texture, WGPUTextureFormat format)
{
    const WGPUTextureViewDescriptor descriptor = {
        .format = format, .mipLevelCount = 1, .arrayLayerCount = 1};
    return OWN(s, wgpuTextureCreateView(texture, &descriptor));
}

SCENARIO(textures_come_back_with_their_view_formats)
{
    static const WGPUTextureFormat pairs[][2] = {
        {WGPUTextureFormat_RGBA8Unorm, WGPUTextureFormat_RGBA8UnormSrgb},
        {WGPUTextureFormat_BGRA8UnormSrgb, WGPUTextureFormat_BGRA8Unorm},
    };
    WGPUTexture textures[TEST_COUNT(pairs)];
    WGPUTextureView views[TEST_COUNT(pairs)];
    for (size_t i = 0; i < TEST_COUNT(pairs); i++) {
        WGPUTextureFormat other = pairs[i][1];
        const WGPUTextureDescriptor descriptor = {
            .usage = WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_TextureBinding,
            .dimension = WGPUTextureDimension_2D,
            .size = {CANVAS_SIDE, CANVAS_SIDE, 1},
            .format = pairs[i][0],
            .mipLevelCount = 1,
            .sampleCount = 1,
            .viewFormatCount = 1,
            .viewFormats = &other,
        };
        textures[i] = OWN(s, wgpuDeviceCreateTexture(s->gpu.device, &descriptor));
        views[i] = view_as(s, textures[i], other);

        WGPURenderPipeline pipeline = painter(
            s,
            WGSL_STIR WGSL_COVER "@fragment fn paint(c: Corner) -> @location(0) vec4f {"
                                 "  return unpack4x8unorm(stir(u32(c.at.x), u32(c.at.y))); }",
            other, (WGPURenderPipelineDescriptor){0});
        const WGPURenderPassColorAttachment colour = {.view = views[i],
                                                      .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                                      .loadOp = WGPULoadOp_Load,
                                                      .storeOp = WGPUStoreOp_Store};
        WGPUCommandEncoder encoder = new_encoder(s);
        WGPURenderPassEncoder pass = begin_painting(
            s, encoder, NULL,
            (WGPURenderPassDescriptor){.colorAttachmentCount = 1, .colorAttachments = &colour});
        wgpuRenderPassEncoderSetPipeline(pass, pipeline);
        wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
        end_painting(s, encoder, pass);
    }
    lose_device(s);
    for (size_t i = 0; i < TEST_COUNT(pairs); i++) {
        observe_texels(s, views[i], "an old view in the other format");
        observe_texels(s, view_as(s, textures[i], pairs[i][1]), "a new view in the other format");
        observe_texels(s, view_as(s, textures[i], pairs[i][0]), "a view in its own format");
    }
}

static const colour_format *format_of(WGPUTexture texture)
{
    const colour_format *f = colour_formats;
    while (f->id != wgpuTextureGetFormat(texture))
        f++;
    return f;
}

SCENARIO(storage_textures_of_every_dimension_come_back)
{
    const WGPUTextureUsage usage = WGPUTextureUsage_StorageBinding | WGPUTextureUsage_CopySrc;
    WGPUTexture textures[] = {
        create(s, WGPUTextureFormat_RGBA8Snorm, usage, WGPUTextureDimension_1D,
               (WGPUExtent3D){9, 1, 1}, 1),
        create(s, WGPUTextureFormat_R32Uint, usage, WGPUTextureDimension_2D,
               (WGPUExtent3D){9, 5, 2}, 2),
        create(s, WGPUTextureFormat_RGBA16Float, usage, WGPUTextureDimension_2D,
               (WGPUExtent3D){9, 5, 4}, 1),
        create(s, WGPUTextureFormat_RGBA32Sint, usage, WGPUTextureDimension_3D,
               (WGPUExtent3D){9, 5, 6}, 2),
    };
    WGPUComputePipeline pipeline =
        OWN(s, test_compute_pipeline(
                   &s->gpu, WGSL_STIR
                   "@group(0) @binding(0) var line: texture_storage_1d<rgba8snorm, write>;"
                   "@group(0) @binding(1) var state: texture_storage_2d<r32uint, read_write>;"
                   "@group(0) @binding(2) var layers: texture_storage_2d_array<rgba16float, write>;"
                   "@group(0) @binding(3) var volume: texture_storage_3d<rgba32sint, write>;"
                   "@compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {"
                   "  let at = vec2u(id.x % 4, id.x / 4);"
                   "  let h = stir(textureLoad(state, at).x, id.x);"
                   "  textureStore(state, at, vec4u(h));"
                   "  textureStore(line, id.x, unpack4x8snorm(h));"
                   "  textureStore(layers, at, h % 3, unpack4x8snorm(h) * 100);"
                   "  textureStore(volume, vec3u(at, h % 3), vec4i(i32(h))); }"));
    const WGPUTextureAspect all = WGPUTextureAspect_All;
    WGPUBindGroupEntry entries[] = {
        {.textureView = view_of(s, textures[0], WGPUTextureViewDimension_1D, all, 0, 0)},
        {.textureView = view_of(s, textures[1], WGPUTextureViewDimension_2D, all, 1, 1)},
        {.textureView = view_of(s, textures[2], WGPUTextureViewDimension_2DArray, all, 0, 1)},
        {.textureView = view_of(s, textures[3], WGPUTextureViewDimension_3D, all, 1, 0)},
    };
    WGPUBindGroup group = group_of(s, wgpuComputePipelineGetBindGroupLayout(pipeline, 0),
                                   TEST_COUNT(entries), entries);
    run(s, pipeline, group, 8);
    run(s, pipeline, group, 6);
    lose_device(s);
    run(s, pipeline, group, 3);
    for (size_t i = 0; i < TEST_COUNT(textures); i++)
        observe_mips(s, textures[i], format_of(textures[i]));
}

SCENARIO(a_texture_larger_than_a_piece_of_staging_comes_back)
{
    const WGPUExtent3D size = {1030, 1100, 1};
    const WGPUTexelCopyBufferLayout rows = {.bytesPerRow = 4352, .rowsPerImage = size.height};
    const WGPUTexelCopyBufferInfo from = {
        rows, noise(s, STORAGE, (size_t)rows.bytesPerRow * size.height, 1)};
    WGPUTexture texture = OWN(
        s, test_texture(&s->gpu, WGPUTextureFormat_RGBA8Unorm, COPIES, size.width, size.height, 1));
    WGPUCommandEncoder encoder = new_encoder(s);
    wgpuCommandEncoderCopyBufferToTexture(encoder, &from,
                                          &(WGPUTexelCopyTextureInfo){.texture = texture}, &size);
    test_submit(&s->gpu, encoder);
    lose_device(s);
    observe_image(s, texture, "the texture");
}

/* wgpu 27 aborts on a copy between textures that needs more than two barriers. The program's own
 * needs none, thanks to a command that the replay leaves out. */
SCENARIO(a_copy_of_many_layers_comes_back_without_the_command_before_it)
{
    const colour_format *f = &colour_formats[0];
    const WGPUExtent3D size = {4, 4, 5};
    const WGPUTexelCopyBufferLayout rows = {.bytesPerRow = PITCH, .rowsPerImage = size.height};
    const size_t bytes = (size_t)PITCH * size.height * size.depthOrArrayLayers;
    WGPUBuffer source = noise(s, WGPUBufferUsage_CopySrc, bytes, 1);
    WGPUBuffer unread = test_buffer(&s->gpu, WGPUBufferUsage_CopyDst, bytes, NULL);
    WGPUTexelCopyTextureInfo from = {
        .texture = create(s, f->id, COPIES, WGPUTextureDimension_2D, size, 1)};
    const WGPUTexelCopyTextureInfo to = {
        .texture = create(s, f->id, COPIES, WGPUTextureDimension_2D, size, 1)};

    WGPUCommandEncoder encoder = new_encoder(s);
    for (from.origin.z = 0; from.origin.z < size.depthOrArrayLayers; from.origin.z += 2) {
        WGPUTexelCopyBufferInfo layer = {rows, source};
        layer.layout.offset = (uint64_t)PITCH * from.origin.z;
        wgpuCommandEncoderCopyBufferToTexture(encoder, &layer, &from,
                                              &(WGPUExtent3D){size.width, size.height, 1});
    }
    from.origin.z = 0;
    wgpuCommandEncoderCopyTextureToBuffer(encoder, &from, &(WGPUTexelCopyBufferInfo){rows, unread},
                                          &size);
    wgpuCommandEncoderCopyTextureToTexture(encoder, &from, &to, &size);
    test_submit(&s->gpu, encoder);
    wgpuBufferRelease(unread);
    lose_device(s);
    observe_mips(s, to.texture, f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_dimensional_textures_of_every_format_come_back),
        cmocka_unit_test(every_mip_and_layer_of_every_format_comes_back),
        cmocka_unit_test(every_mip_and_slice_of_volumes_of_every_format_comes_back),
        cmocka_unit_test(compressed_textures_come_back_down_to_mips_smaller_than_a_block),
        cmocka_unit_test(textures_come_back_with_their_view_formats),
        cmocka_unit_test(storage_textures_of_every_dimension_come_back),
        cmocka_unit_test(a_texture_larger_than_a_piece_of_staging_comes_back),
        cmocka_unit_test(a_copy_of_many_layers_comes_back_without_the_command_before_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
