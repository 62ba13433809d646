/* Indirect arguments, bundles and push constants: each is used before the loss and after it. */
#include "props.h"

/* Each instance paints one texel, so that no draw hides another. */
#define WGSL_DOTS(declarations, tint)                                                              \
    WGSL_STIR WGSL_COVER declarations                                                              \
        "@fragment fn paint(c: Corner) -> @location(0) vec4f {"                                    \
        "  let h = stir(c.seed, " tint ");"                                                        \
        "  if (u32(c.at.x) + 16 * u32(c.at.y) != h >> 24) { discard; }"                            \
        "  return unpack4x8unorm(h); }"

#if TEST_ABI == 29
#define WGSL_PUSHED "var<immediate> pushed: vec4u;"
#else
#define WGSL_PUSHED "var<push_constant> pushed: vec4u;"
#endif

static WGPUBuffer triangle_indices(scene *s)
{
    const uint32_t order[] = {2, 0, 1};
    return OWN(s, test_buffer(&s->gpu, WGPUBufferUsage_Index, sizeof order, order));
}

static void draw_indirectly(scene *s, WGPUTexture picture, WGPUBuffer arguments,
                            unsigned way_to_draw)
{
    WGPUCommandEncoder encoder = new_encoder(s);
    WGPURenderPassEncoder pass = begin_painting(s, encoder, picture, (WGPURenderPassDescriptor){0});
    wgpuRenderPassEncoderSetPipeline(pass,
                                     painter(s, WGSL_DOTS("", "1"), WGPUTextureFormat_RGBA8Unorm,
                                             (WGPURenderPipelineDescriptor){0}));
    wgpuRenderPassEncoderSetIndexBuffer(pass, triangle_indices(s), WGPUIndexFormat_Uint32, 0, 12);
    if (way_to_draw == 0)
        wgpuRenderPassEncoderDrawIndirect(pass, arguments, 0);
    else if (way_to_draw == 1)
        wgpuRenderPassEncoderDrawIndexedIndirect(pass, arguments, 16);
    else if (way_to_draw == 2)
        TEST_MULTI_DRAW(pass, arguments, 2);
    else
        TEST_MULTI_DRAW_COUNTED(pass, arguments, 2, 48);
    end_painting(s, encoder, pass);
}

static void dispatch_indirectly(scene *s, WGPUBuffer counter, WGPUBuffer arguments)
{
    WGPUComputePipeline count =
        OWN(s, test_compute_pipeline(
                   &s->gpu, "@group(0) @binding(0) var<storage, read_write> total: atomic<u32>;"
                            "@compute @workgroup_size(1) fn main() { atomicAdd(&total, 1); }"));
    WGPUCommandEncoder encoder = new_encoder(s);
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
    wgpuComputePassEncoderSetPipeline(pass, count);
    wgpuComputePassEncoderSetBindGroup(
        pass, 0, OWN(s, test_bind_buffers(&s->gpu, count, 1, &counter)), 0, NULL);
    wgpuComputePassEncoderDispatchWorkgroupsIndirect(pass, arguments, 36);
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
    test_submit(&s->gpu, encoder);
}

SCENARIO(indirect_arguments_that_the_gpu_computed_come_back)
{
    enum {
        WAYS = 4
    };
    WGPUComputePipeline advance = OWN(
        s, test_compute_pipeline(
               &s->gpu, "@group(0) @binding(0) var<storage, read_write> a: array<u32, 13>;"
                        "@compute @workgroup_size(1) fn main() { let n = a[1] + 5;"
                        "  a = array(3, n, 0, 0,  3, n + 9, 0, 0, 0,  n, 2, 3,  a[12] + 1); }"));
    WGPUBuffer arguments =
        OWN(s, test_buffer(&s->gpu, WGPUBufferUsage_Storage | WGPUBufferUsage_Indirect, 52, NULL));
    WGPUBindGroup group = OWN(s, test_bind_buffers(&s->gpu, advance, 1, &arguments));
    WGPUBuffer counter = OWN(s, test_buffer(&s->gpu, STORAGE, 8, NULL));
    WGPUTexture before[WAYS];

    run(s, advance, group, 1);
    for (unsigned i = 0; i < WAYS; i++)
        draw_indirectly(s, before[i] = canvas(s), arguments, i);
    dispatch_indirectly(s, counter, arguments);
    run(s, advance, group, 1);
    lose_device(s);

    for (unsigned i = 0; i < WAYS; i++) {
        WGPUTexture after = canvas(s);
        draw_indirectly(s, after, arguments, i);
        observe_image(s, before[i], "drawn before the loss");
        observe_image(s, after, "drawn after the loss");
    }
    dispatch_indirectly(s, counter, arguments);
    observe_buffer(s, counter, "invocations");
}

static WGPURenderBundleEncoder begin_bundle(scene *s, WGPURenderPipeline pipeline)
{
    const WGPUTextureFormat format = WGPUTextureFormat_RGBA8Unorm;
    const WGPURenderBundleEncoderDescriptor descriptor = {
        .colorFormatCount = 1, .colorFormats = &format, .sampleCount = 1};
    WGPURenderBundleEncoder encoder =
        wgpuDeviceCreateRenderBundleEncoder(s->gpu.device, &descriptor);
    wgpuRenderBundleEncoderSetPipeline(encoder, pipeline);
    return encoder;
}

static WGPURenderBundle end_bundle(scene *s, WGPURenderBundleEncoder encoder)
{
    WGPURenderBundle bundle = OWN(s, wgpuRenderBundleEncoderFinish(encoder, NULL));
    wgpuRenderBundleEncoderRelease(encoder);
    return bundle;
}

static void execute(scene *s, WGPUTexture picture, WGPURenderBundle bundle)
{
    WGPUCommandEncoder encoder = new_encoder(s);
    WGPURenderPassEncoder pass = begin_painting(s, encoder, picture, (WGPURenderPassDescriptor){0});
    wgpuRenderPassEncoderExecuteBundles(pass, 1, &bundle);
    end_painting(s, encoder, pass);
}

SCENARIO(bundles_come_back_after_all_they_use_was_released)
{
    const unsigned mark = s->owned_count;
    WGPURenderPipeline pipeline =
        painter(s, WGSL_DOTS("@group(0) @binding(0) var<uniform> tint: vec4u;", "tint.y"),
                WGPUTextureFormat_RGBA8Unorm, (WGPURenderPipelineDescriptor){0});
    WGPUBuffer tint =
        test_buffer(&s->gpu, WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst, 16, NULL);
    WGPURenderBundleEncoder encoder = begin_bundle(s, pipeline);
    wgpuRenderBundleEncoderSetBindGroup(encoder, 0,
                                        group_of(s,
                                                 wgpuRenderPipelineGetBindGroupLayout(pipeline, 0),
                                                 1, &(WGPUBindGroupEntry){.buffer = tint}),
                                        0, NULL);
    wgpuRenderBundleEncoderSetIndexBuffer(encoder, triangle_indices(s), WGPUIndexFormat_Uint32, 0,
                                          12);
    wgpuRenderBundleEncoderDrawIndexed(encoder, 3, 20, 0, 0, 0);
    WGPURenderBundle bundle = wgpuRenderBundleEncoderFinish(encoder, NULL);
    wgpuRenderBundleEncoderRelease(encoder);
    release_since(s, mark);
    OWN(s, bundle);

    WGPUTexture picture = canvas(s);
    fill_on_gpu(s, tint, 16, 1);
    execute(s, picture, bundle);
    fill_on_gpu(s, tint, 16, 2);
    wgpuBufferRelease(tint);
    lose_device(s);
    execute(s, picture, bundle);
    observe_image(s, picture, "the picture");
}

static WGPURenderPipeline stencilled_painter(scene *s)
{
    const WGPUStencilFaceState face = {WGPUCompareFunction_Equal, WGPUStencilOperation_Keep,
                                       WGPUStencilOperation_Keep, WGPUStencilOperation_Keep};
    const WGPUDepthStencilState state = {.format = WGPUTextureFormat_Depth24PlusStencil8,
                                         .depthWriteEnabled = WGPUOptionalBool_False,
                                         .depthCompare = WGPUCompareFunction_Always,
                                         .stencilFront = face,
                                         .stencilBack = face,
                                         .stencilReadMask = UINT8_MAX};
    return painter(s, WGSL_DOTS("", "1"), WGPUTextureFormat_RGBA8Unorm,
                   (WGPURenderPipelineDescriptor){.depthStencil = &state});
}

static WGPURenderBundle stencilled_bundle(scene *s, WGPURenderPipeline pipeline)
{
    const WGPURenderBundleEncoderDescriptor descriptor = {
        .colorFormatCount = 1,
        .colorFormats = &(WGPUTextureFormat){WGPUTextureFormat_RGBA8Unorm},
        .depthStencilFormat = WGPUTextureFormat_Depth24PlusStencil8,
        .sampleCount = 1};
    WGPURenderBundleEncoder encoder =
        wgpuDeviceCreateRenderBundleEncoder(s->gpu.device, &descriptor);
    wgpuRenderBundleEncoderSetPipeline(encoder, pipeline);
    wgpuRenderBundleEncoderDraw(encoder, 3, 20, 0, 0);
    return end_bundle(s, encoder);
}

/* Unless the pass has had a pipeline, bare wgpu draws with the reference of whatever ran before. */
SCENARIO(a_bundle_draws_with_the_stencil_reference_of_its_pass)
{
    WGPURenderPipeline pipeline = stencilled_painter(s);
    WGPURenderBundle bundle = stencilled_bundle(s, pipeline);
    WGPUTexture mask =
        OWN(s, test_texture(&s->gpu, WGPUTextureFormat_Depth24PlusStencil8,
                            WGPUTextureUsage_RenderAttachment, CANVAS_SIDE, CANVAS_SIDE, 1));
    const WGPURenderPassDepthStencilAttachment sevens = {
        .view = OWN(s, wgpuTextureCreateView(mask, NULL)),
        .depthLoadOp = WGPULoadOp_Clear,
        .depthStoreOp = WGPUStoreOp_Store,
        .stencilLoadOp = WGPULoadOp_Clear,
        .stencilStoreOp = WGPUStoreOp_Store,
        .stencilClearValue = 7};
    WGPUTexture picture = canvas(s);
    WGPUCommandEncoder encoder = new_encoder(s);
    WGPURenderPassEncoder pass = begin_painting(
        s, encoder, picture, (WGPURenderPassDescriptor){.depthStencilAttachment = &sevens});
    wgpuRenderPassEncoderSetStencilReference(pass, sevens.stencilClearValue);
    if (s->way == UNBROKEN)
        wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    wgpuRenderPassEncoderExecuteBundles(pass, 1, &bundle);
    end_painting(s, encoder, pass);
    lose_device(s);
    observe_image(s, picture, "the picture");
}

SCENARIO(a_stencilled_bundle_in_the_wrong_pass_gets_the_backends_own_error)
{
    WGPURenderBundle bundle = stencilled_bundle(s, stencilled_painter(s));
    WGPUCommandEncoder encoder = new_encoder(s);
    WGPURenderPassEncoder pass =
        begin_painting(s, encoder, canvas(s), (WGPURenderPassDescriptor){0});
    wgpuRenderPassEncoderExecuteBundles(pass, 1, &bundle);
    wgpuRenderPassEncoderEnd(pass);
    wgpuRenderPassEncoderRelease(pass);
    wgpuCommandBufferRelease(wgpuCommandEncoderFinish(encoder, NULL));
    wgpuCommandEncoderRelease(encoder);
    assert_int_equal(atomic_exchange(&s->gpu.errors, 0), 1);
    memcpy(new_observation(s, sizeof s->gpu.error, "the error"), s->gpu.error,
           strlen(s->gpu.error));

    WGPUBuffer other = noise(s, STORAGE, 16, 1);
    fill_on_gpu(s, other, 16, 2);
    lose_device(s);
    observe_buffer(s, other, "other work");
}

static WGPUPipelineLayout push_layout(scene *s, TEST_UNUSED WGPUShaderStage stage,
                                      WGPUBindGroupLayout group)
{
    TEST_PUSH_LAYOUT(descriptor, stage, PUSH_BYTES);
    descriptor.bindGroupLayoutCount = group != NULL;
    descriptor.bindGroupLayouts = &group;
    return OWN(s, wgpuDeviceCreatePipelineLayout(s->gpu.device, &descriptor));
}

static void push_and_dispatch(scene *s, WGPUComputePipeline pipeline, WGPUBindGroup group,
                              uint32_t seed)
{
    uint32_t words[4];
    test_fill(words, sizeof words, seed);
    WGPUCommandEncoder encoder = new_encoder(s);
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
    wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, NULL);
    TEST_COMPUTE_PUSH(pass, 0, words, sizeof words);
    wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
    words[0]++;
    TEST_COMPUTE_PUSH(pass, 8, words, 4);
    memset(words, 0, sizeof words);
    wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
    test_submit(&s->gpu, encoder);
}

SCENARIO(push_constants_of_dispatches_come_back)
{
    const WGPUBindGroupLayoutEntry entry = {.visibility = WGPUShaderStage_Compute,
                                            .buffer.type = WGPUBufferBindingType_Storage};
    WGPUBindGroupLayout layout = wgpuDeviceCreateBindGroupLayout(
        s->gpu.device, &(WGPUBindGroupLayoutDescriptor){.entryCount = 1, .entries = &entry});
    const WGPUComputePipelineDescriptor descriptor = {
        .layout = push_layout(s, WGPUShaderStage_Compute, layout),
        .compute.module = OWN(
            s,
            test_shader(&s->gpu, WGSL_PUSHED
                        "@group(0) @binding(0) var<storage, read_write> state: vec4u;"
                        "@compute @workgroup_size(1) fn main() { state = state * 31 + pushed; }")),
        .compute.entryPoint = TEST_TEXT("main"),
    };
    WGPUComputePipeline pipeline =
        OWN(s, wgpuDeviceCreateComputePipeline(s->gpu.device, &descriptor));
    WGPUBuffer state = OWN(s, test_buffer(&s->gpu, STORAGE, 16, NULL));
    WGPUBindGroup group = group_of(s, layout, 1, &(WGPUBindGroupEntry){.buffer = state});
    push_and_dispatch(s, pipeline, group, 1);
    lose_device(s);
    push_and_dispatch(s, pipeline, group, 2);
    observe_buffer(s, state, "the state");
}

SCENARIO(push_constants_of_draws_and_bundles_come_back)
{
    WGPURenderPipeline pipeline = painter(
        s, WGSL_DOTS(WGSL_PUSHED, "pushed.x ^ pushed.w"), WGPUTextureFormat_RGBA8Unorm,
        (WGPURenderPipelineDescriptor){.layout = push_layout(s, WGPUShaderStage_Fragment, NULL)});
    uint32_t words[4];
    test_fill(words, sizeof words, 1);
    WGPURenderBundleEncoder recorder = begin_bundle(s, pipeline);
    TEST_BUNDLE_PUSH(recorder, WGPUShaderStage_Fragment, 0, words, sizeof words);
    test_fill(words, sizeof words, 2);
    wgpuRenderBundleEncoderDraw(recorder, 3, 20, 0, 0);
    WGPURenderBundle bundle = end_bundle(s, recorder);

    WGPUTexture before = canvas(s);
    WGPUCommandEncoder encoder = new_encoder(s);
    WGPURenderPassEncoder pass = begin_painting(s, encoder, before, (WGPURenderPassDescriptor){0});
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    TEST_RENDER_PUSH(pass, WGPUShaderStage_Fragment, 0, words, sizeof words);
    memset(words, 0, sizeof words);
    wgpuRenderPassEncoderDraw(pass, 3, 20, 0, 0);
    end_painting(s, encoder, pass);
    execute(s, before, bundle);
    lose_device(s);

    WGPUTexture after = canvas(s);
    execute(s, after, bundle);
    observe_image(s, before, "drawn before the loss");
    observe_image(s, after, "drawn after the loss");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(indirect_arguments_that_the_gpu_computed_come_back),
        cmocka_unit_test(bundles_come_back_after_all_they_use_was_released),
        cmocka_unit_test(a_bundle_draws_with_the_stencil_reference_of_its_pass),
        cmocka_unit_test(a_stencilled_bundle_in_the_wrong_pass_gets_the_backends_own_error),
        cmocka_unit_test(push_constants_of_dispatches_come_back),
        cmocka_unit_test(push_constants_of_draws_and_bundles_come_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
