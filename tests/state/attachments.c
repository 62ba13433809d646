/* Multisampled, depth and stencil textures: only shaders can fill them, and see every sample. */
#include <stdio.h>

#include "formats.h"
#include "props.h"

enum {
    SAMPLES = 4,
    TEXELS = CANVAS_SIDE * CANVAS_SIDE,
    MIPS = 3,
    LAYERS = 2,
    FEWEST_MULTISAMPLED_FORMATS = 26, /* Those that every WebGPU device has. */
};

#define SEEN_AND_DRAWN (WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_TextureBinding)
#define WGSL_NOISE                                                                                 \
    WGSL_STIR WGSL_COVER "fn noise(c: Corner, i: u32) -> u32 {"                                    \
                         "  return stir(stir(stir(u32(c.at.x), u32(c.at.y)), c.seed), i); }"

/* Reads every sample of `view`, whose WGSL type is `type`, as 4 words. */
static void observe_samples(scene *s, WGPUTextureView view, const char *type, uint32_t samples,
                            const char *name)
{
    char wgsl[1024];
    snprintf(wgsl, sizeof wgsl,
             "@group(0) @binding(0) var image: %s;"
             "@group(0) @binding(1) var<storage, read_write> out: array<vec4u>;"
             "@compute @workgroup_size(16) fn main(@builtin(global_invocation_id) id: vec3u) {"
             "  let at = vec2u(id.x %% 16, id.x / 16 %% 16) %% textureDimensions(image);"
             "  out[id.x] = bitcast<vec4u>(vec4(textureLoad(image, at, i32(id.x / 256)))); }",
             type);
    WGPUComputePipeline dump = OWN(s, test_compute_pipeline(&s->gpu, wgsl));
    const size_t plane = (size_t)16 * TEXELS;
    WGPUBuffer out = OWN(s, test_buffer(&s->gpu, STORAGE, plane * samples, NULL));
    run(s, dump,
        group_of(s, wgpuComputePipelineGetBindGroupLayout(dump, 0), 2,
                 (WGPUBindGroupEntry[]){{.textureView = view}, {.buffer = out}}),
        CANVAS_SIDE * samples);

    const uint8_t *seen = observe_buffer(s, out, name);
    if (s->way != UNBROKEN)
        return;
    assert_memory_not_equal(seen, seen + 16, plane - 16);
    for (uint32_t sample = 1; sample < samples; sample++)
        assert_memory_not_equal(seen + (plane * (sample - 1)), seen + (plane * sample), plane);
}

static const struct {
    const char *scalar, *value;
} texel_types[] = {
    [UNORM] = {"f32", "vec4f(bits >> vec4u(8)) / 16777215"},
    [SNORM] = {"f32", "vec4f(vec4i(bits)) / 2147483648.0"},
    [FLOAT] = {"f32", "ldexp(vec4f(vec4i(bits)), vec4i(bits % 32) - 50)"},
    [UINT] = {"u32", "bits >> (bits % 32)"},
    [SINT] = {"i32", "vec4i(bits) >> (bits % 32)"},
};

static WGPUTexture try_multisampled(scene *s, WGPUTextureFormat format)
{
    test_answer answer;
    wgpuDevicePushErrorScope(s->gpu.device, WGPUErrorFilter_Validation);
    WGPUTexture texture =
        OWN(s, test_texture(&s->gpu, format, SEEN_AND_DRAWN, CANVAS_SIDE, CANVAS_SIDE, SAMPLES));
    test_pop_error_scope(&s->gpu, &answer);
    test_await(&s->gpu, &answer);
    return answer.error_type == WGPUErrorType_NoError ? texture : NULL;
}

/* Clears to values between those that a format can hold, and paints the top `rows`. */
static void paint_samples(scene *s, WGPUTexture texture, const colour_format *f, uint32_t rows)
{
    char wgsl[2048];
    snprintf(wgsl, sizeof wgsl,
             "%s @fragment fn paint(c: Corner, @builtin(sample_index) i: u32)"
             " -> @location(0) vec4<%s> {"
             "  let bits = vec4u(noise(c, i), noise(c, i + 4), noise(c, i + 8), noise(c, i + 12));"
             "  return %s; }",
             WGSL_NOISE, texel_types[f->type].scalar, texel_types[f->type].value);
    WGPURenderPipeline pipeline =
        painter(s, wgsl, f->id, (WGPURenderPipelineDescriptor){.multisample.count = SAMPLES});
    WGPUCommandEncoder encoder = new_encoder(s);
    const WGPURenderPassColorAttachment cleared = {
        .view = OWN(s, wgpuTextureCreateView(texture, NULL)),
        .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
        .loadOp = WGPULoadOp_Clear,
        .storeOp = WGPUStoreOp_Store,
        .clearValue = {0.135, 0.865, 0.0675, 0.135},
    };
    WGPURenderPassEncoder pass = begin_painting(
        s, encoder, NULL,
        (WGPURenderPassDescriptor){.colorAttachmentCount = 1, .colorAttachments = &cleared});
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    wgpuRenderPassEncoderSetScissorRect(pass, 0, 0, CANVAS_SIDE, rows);
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    end_painting(s, encoder, pass);
}

static void lose_every_colour_format(scene *s, uint32_t painted_rows)
{
    WGPUTexture textures[TEST_COUNT(colour_formats)] = {0};
    unsigned count = 0;
    for (size_t i = 0; i < TEST_COUNT(colour_formats); i++) {
        const colour_format *f = &colour_formats[i];
        if (f->type != BLOCK && (textures[i] = try_multisampled(s, f->id))) {
            paint_samples(s, textures[i], f, painted_rows);
            count++;
        }
    }
    assert_true(count >= FEWEST_MULTISAMPLED_FORMATS);
    lose_device(s);

    for (size_t i = 0; i < TEST_COUNT(colour_formats); i++) {
        if (!textures[i])
            continue;
        char type[64];
        snprintf(type, sizeof type, "texture_multisampled_2d<%s>",
                 texel_types[colour_formats[i].type].scalar);
        observe_samples(s, OWN(s, wgpuTextureCreateView(textures[i], NULL)), type, SAMPLES,
                        colour_formats[i].name);
    }
}

SCENARIO(every_sample_of_every_colour_format_comes_back)
{
    lose_every_colour_format(s, CANVAS_SIDE);
}

/* Hardware keeps a cleared tile in another form than a painted one. */
SCENARIO(samples_that_were_only_cleared_come_back)
{
    lose_every_colour_format(s, 1);
}

typedef struct depth_format {
    const char *name;
    WGPUTextureFormat id;
    bool depth, stencil;
} depth_format;

#define DEPTH_FORMAT(name, depth, stencil) {#name, WGPUTextureFormat_##name, depth, stencil}

static const depth_format depth_formats[] = {
    DEPTH_FORMAT(Depth24Plus, true, false),         DEPTH_FORMAT(Depth24PlusStencil8, true, true),
    DEPTH_FORMAT(Depth16Unorm, true, false),        DEPTH_FORMAT(Depth32Float, true, false),
    DEPTH_FORMAT(Depth32FloatStencil8, true, true), DEPTH_FORMAT(Stencil8, false, true),
};

/* Depths use all 24 bits. Half the samples of each draw are skipped, so stencils differ too. */
static WGPURenderPipeline depth_painter(scene *s, const depth_format *f, uint32_t samples,
                                        WGPUCompareFunction compare)
{
    const bool writes = compare == WGPUCompareFunction_Always;
    const WGPUStencilFaceState face = {
        WGPUCompareFunction_Always, WGPUStencilOperation_Keep, WGPUStencilOperation_Keep,
        f->stencil && writes ? WGPUStencilOperation_Replace : WGPUStencilOperation_Keep};
    const WGPUDepthStencilState state = {
        .format = f->id,
        .depthWriteEnabled = f->depth && writes ? WGPUOptionalBool_True : WGPUOptionalBool_False,
        .depthCompare = compare,
        .stencilFront = face,
        .stencilBack = face,
        .stencilWriteMask = f->stencil ? 0xff : 0,
    };
    char wgsl[2048];
    snprintf(wgsl, sizeof wgsl,
             "%s @fragment fn paint(c: Corner, @builtin(sample_index) i: u32) %s {"
             "  if (c.seed %% 8 != 0 && noise(c, i + 4) >> 31 == 0) { discard; } %s }",
             WGSL_NOISE, f->depth ? "-> @builtin(frag_depth) f32" : "",
             f->depth ? "return f32(noise(c, i) >> 8) / 16777215;" : "");
    return painter(
        s, wgsl, WGPUTextureFormat_Undefined,
        (WGPURenderPipelineDescriptor){.depthStencil = &state, .multisample.count = samples});
}

static WGPURenderPassEncoder begin_depth_pass(scene *s, WGPUCommandEncoder encoder,
                                              const depth_format *f, WGPUTextureView view,
                                              WGPUQuerySet queries)
{
    const WGPURenderPassDepthStencilAttachment attachment = {
        .view = view,
        .depthLoadOp = f->depth ? WGPULoadOp_Load : WGPULoadOp_Undefined,
        .depthStoreOp = f->depth ? WGPUStoreOp_Store : WGPUStoreOp_Undefined,
        .stencilLoadOp = f->stencil ? WGPULoadOp_Load : WGPULoadOp_Undefined,
        .stencilStoreOp = f->stencil ? WGPUStoreOp_Store : WGPUStoreOp_Undefined,
    };
    return begin_painting(s, encoder, NULL,
                          (WGPURenderPassDescriptor){.depthStencilAttachment = &attachment,
                                                     .occlusionQuerySet = queries});
}

static void paint_depth(scene *s, const depth_format *f, WGPURenderPipeline pipeline,
                        WGPUTextureView view, uint32_t seed, uint32_t draws)
{
    WGPUCommandEncoder encoder = new_encoder(s);
    WGPURenderPassEncoder pass = begin_depth_pass(s, encoder, f, view, NULL);
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    for (uint32_t draw = 8 * seed; draw < (8 * seed) + draws; draw++) {
        wgpuRenderPassEncoderSetStencilReference(pass, ((draw * 89) + 201) % 256);
        wgpuRenderPassEncoderDraw(pass, 3, 1, 0, draw);
    }
    end_painting(s, encoder, pass);
}

static void observe_aspects(scene *s, const depth_format *f, WGPUTexture texture, uint32_t mip,
                            uint32_t layer)
{
    const uint32_t samples = wgpuTextureGetSampleCount(texture);
    char name[80];
    snprintf(name, sizeof name, "%s depth, mip %u, layer %u", f->name, mip, layer);
    if (f->depth)
        observe_samples(s,
                        view_of(s, texture, WGPUTextureViewDimension_2D,
                                WGPUTextureAspect_DepthOnly, mip, layer),
                        samples > 1 ? "texture_depth_multisampled_2d" : "texture_depth_2d", samples,
                        name);
    snprintf(name, sizeof name, "%s stencil, mip %u, layer %u", f->name, mip, layer);
    if (f->stencil)
        observe_samples(s,
                        view_of(s, texture, WGPUTextureViewDimension_2D,
                                WGPUTextureAspect_StencilOnly, mip, layer),
                        samples > 1 ? "texture_multisampled_2d<u32>" : "texture_2d<u32>", samples,
                        name);
}

static void every_depth_format(scene *s, uint32_t samples, uint32_t mips, uint32_t layers)
{
    WGPUTexture textures[TEST_COUNT(depth_formats)];
    for (size_t i = 0; i < TEST_COUNT(depth_formats); i++) {
        const depth_format *f = &depth_formats[i];
        const WGPUTextureDescriptor descriptor = {
            .usage = SEEN_AND_DRAWN,
            .dimension = WGPUTextureDimension_2D,
            .size = {CANVAS_SIDE - 1, CANVAS_SIDE - 3, layers},
            .format = f->id,
            .mipLevelCount = mips,
            .sampleCount = samples};
        textures[i] = OWN(s, wgpuDeviceCreateTexture(s->gpu.device, &descriptor));
        WGPURenderPipeline pipeline = depth_painter(s, f, samples, WGPUCompareFunction_Always);
        for (uint32_t image = 0; image < mips * layers; image++)
            paint_depth(s, f, pipeline,
                        view_of(s, textures[i], WGPUTextureViewDimension_2D, WGPUTextureAspect_All,
                                image % mips, image / mips),
                        image, 5);
    }
    lose_device(s);
    for (size_t i = 0; i < TEST_COUNT(depth_formats); i++)
        for (uint32_t image = 0; image < mips * layers; image++)
            observe_aspects(s, &depth_formats[i], textures[i], image % mips, image / mips);
}

SCENARIO(every_mip_and_layer_of_depth_and_stencil_comes_back)
{
    every_depth_format(s, 1, MIPS, LAYERS);
}

SCENARIO(every_sample_of_depth_and_stencil_comes_back)
{
    every_depth_format(s, SAMPLES, 1, 1);
}

/* The textures are only attachments, so the depth test is all that can see them. */
SCENARIO(depth24plus_still_passes_a_test_for_equality)
{
    enum {
        CASES = 4
    };
    WGPUTextureView views[CASES];
    uint32_t samples[CASES];
    for (uint32_t i = 0; i < CASES; i++) {
        const depth_format *f = &depth_formats[i % 2];
        samples[i] = i < 2 ? 1 : SAMPLES;
        WGPUTexture texture = OWN(s, test_texture(&s->gpu, f->id, WGPUTextureUsage_RenderAttachment,
                                                  4 * CANVAS_SIDE, 4 * CANVAS_SIDE, samples[i]));
        views[i] = OWN(s, wgpuTextureCreateView(texture, NULL));
        paint_depth(s, f, depth_painter(s, f, samples[i], WGPUCompareFunction_Always), views[i], 0,
                    1);
    }
    lose_device(s);

    WGPUQuerySet queries = query_set(s, WGPUQueryType_Occlusion, CASES, NULL);
    for (uint32_t i = 0; i < CASES; i++) {
        const depth_format *f = &depth_formats[i % 2];
        WGPURenderPipeline pipeline = depth_painter(s, f, samples[i], WGPUCompareFunction_Equal);
        WGPUCommandEncoder encoder = new_encoder(s);
        WGPURenderPassEncoder pass = begin_depth_pass(s, encoder, f, views[i], queries);
        wgpuRenderPassEncoderSetPipeline(pass, pipeline);
        wgpuRenderPassEncoderBeginOcclusionQuery(pass, i);
        wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
        wgpuRenderPassEncoderEndOcclusionQuery(pass);
        end_painting(s, encoder, pass);
    }
    uint64_t passed[CASES];
    memcpy(passed, observe_buffer(s, resolve(s, queries, 0, CASES, 1), "samples that passed"),
           sizeof passed);
    for (uint32_t i = 0; i < CASES; i++)
        assert_int_equal(passed[i], 16 * TEXELS * samples[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sample_of_every_colour_format_comes_back),
        cmocka_unit_test(samples_that_were_only_cleared_come_back),
        cmocka_unit_test(every_mip_and_layer_of_depth_and_stencil_comes_back),
        cmocka_unit_test(every_sample_of_depth_and_stencil_comes_back),
        cmocka_unit_test(depth24plus_still_passes_a_test_for_equality),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
