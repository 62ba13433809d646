/* Shaders, layouts and pipelines. What they were made from is wiped or released before the loss. */
#include "props.h"

#define WGSL_STATE "@group(0) @binding(0) var<storage, read_write> state: array<u32>;"

enum {
    WORDS = 8
};

static WGPUComputePipeline kernel(scene *s, WGPUComputePipelineDescriptor descriptor)
{
    descriptor.compute.entryPoint = TEST_TEXT("main");
    WGPUComputePipeline pipeline =
        OWN(s, wgpuDeviceCreateComputePipeline(s->gpu.device, &descriptor));
    wgpuShaderModuleRelease(descriptor.compute.module);
    return pipeline;
}

static void run_across_a_loss(scene *s, WGPUComputePipeline pipeline, uint32_t workgroups)
{
    WGPUBuffer state = noise(s, STORAGE, sizeof(uint32_t) * WORDS, 1);
    WGPUBindGroup group = OWN(s, test_bind_buffers(&s->gpu, pipeline, 1, &state));
    run(s, pipeline, group, workgroups);
    lose_device(s);
    run(s, pipeline, group, workgroups);
    const uint8_t *seen = observe_buffer(s, state, "the state");

    uint32_t initial[WORDS];
    test_fill(initial, sizeof initial, 1);
    assert_memory_not_equal(seen, initial, sizeof initial);
}

SCENARIO(automatic_layouts_come_back_and_stay_tied_to_their_pipeline)
{
    static const char wgsl[] = WGSL_STIR WGSL_STATE
        "@group(1) @binding(0) var<uniform> salt: vec4u;"
        "@compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {"
        "  state[id.x] = stir(state[id.x], salt.z); }";
    WGPUComputePipeline pipeline = OWN(s, test_compute_pipeline(&s->gpu, wgsl));
    WGPUComputePipeline twin = OWN(s, test_compute_pipeline(&s->gpu, wgsl));
    WGPUBuffer state = noise(s, STORAGE, sizeof(uint32_t) * WORDS, 1);
    WGPUBindGroup first = OWN(s, test_bind_buffers(&s->gpu, pipeline, 1, &state));
    WGPUBindGroupLayout layout = OWN(s, wgpuComputePipelineGetBindGroupLayout(pipeline, 1));

    for (uint32_t round = 0; round < 2; round++) {
        if (round == 1)
            lose_device(s);
        wgpuBindGroupLayoutAddRef(layout);
        WGPUBindGroup second =
            group_of(s, layout, 1,
                     &(WGPUBindGroupEntry){.buffer = noise(s, WGPUBufferUsage_Uniform, 16, round)});
        WGPUCommandEncoder encoders[] = {new_encoder(s), new_encoder(s)};
        for (int i = 0; i < 2; i++) {
            WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoders[i], NULL);
            wgpuComputePassEncoderSetPipeline(pass, i == 0 ? pipeline : twin);
            wgpuComputePassEncoderSetBindGroup(pass, 0, first, 0, NULL);
            wgpuComputePassEncoderSetBindGroup(pass, 1, second, 0, NULL);
            wgpuComputePassEncoderDispatchWorkgroups(pass, WORDS, 1, 1);
            wgpuComputePassEncoderEnd(pass);
            wgpuComputePassEncoderRelease(pass);
        }
        test_submit(&s->gpu, encoders[0]);

        assert_int_equal(s->gpu.errors, 0);
        wgpuCommandBufferRelease(wgpuCommandEncoderFinish(encoders[1], NULL));
        wgpuCommandEncoderRelease(encoders[1]);
        assert_int_equal(s->gpu.errors, 1);
        s->gpu.errors = 0;
    }
    observe_buffer(s, state, "the state");
}

SCENARIO(override_constants_of_kernels_come_back)
{
    char keys[][8] = {"factor", "7"};
    WGPUConstantEntry constants[] = {{.key = TEST_TEXT(keys[0]), .value = 12345},
                                     {.key = TEST_TEXT(keys[1]), .value = 99}};
    WGPUShaderModule module =
        test_shader(&s->gpu, WGSL_STATE
                    "override factor = 1u; @id(7) override offset = 0u;"
                    "@compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {"
                    "  state[id.x] = state[id.x] * factor + offset; }");
    WGPUComputePipeline pipeline =
        kernel(s, (WGPUComputePipelineDescriptor){
                      .compute = {.module = module, .constantCount = 2, .constants = constants}});
    explicit_bzero(keys, sizeof keys);
    explicit_bzero(constants, sizeof constants);
    run_across_a_loss(s, pipeline, WORDS);
}

SCENARIO(override_constants_of_both_render_stages_come_back)
{
    WGPUConstantEntry constants[] = {{.key = TEST_TEXT("reach"), .value = 1.75},
                                     {.key = TEST_TEXT("shade"), .value = 0.04}};
    WGPURenderPipeline pipeline = painter(
        s,
        "override reach = 0.0; override shade = 0.0;"
        "@vertex fn place(@builtin(vertex_index) v: u32) -> @builtin(position) vec4f {"
        "  return vec4f(vec2f(vec2u(v & 1, v >> 1)) * reach - 1, 0, 1); }"
        "@fragment fn paint(@builtin(position) at: vec4f) -> @location(0) vec4f {"
        "  return at * shade; }",
        WGPUTextureFormat_RGBA8Unorm,
        (WGPURenderPipelineDescriptor){
            .vertex = {.constantCount = 1, .constants = &constants[0]},
            .fragment = &(WGPUFragmentState){.constantCount = 1, .constants = &constants[1]}});
    explicit_bzero(constants, sizeof constants);

    WGPUTexture pictures[] = {canvas(s), canvas(s)};
    for (int i = 0; i < 2; i++) {
        if (i == 1)
            lose_device(s);
        WGPUCommandEncoder encoder = new_encoder(s);
        WGPURenderPassEncoder pass =
            begin_painting(s, encoder, pictures[i], (WGPURenderPassDescriptor){0});
        wgpuRenderPassEncoderSetPipeline(pass, pipeline);
        wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
        end_painting(s, encoder, pass);
    }
    observe_image(s, pictures[0], "drawn before the loss");
    observe_image(s, pictures[1], "drawn after the loss");
}

#ifndef TEST_ON_DAWN /* It reads SPIR-V only if it was built to. */
static WGPUComputePipeline kernel_from(scene *s, WGPUChainedStruct *source)
{
    WGPUShaderModule module = wgpuDeviceCreateShaderModule(
        s->gpu.device, &(WGPUShaderModuleDescriptor){.nextInChain = source});
    return kernel(s, (WGPUComputePipelineDescriptor){.compute.module = module});
}

#define OP(code, ...)                                                                              \
    (uint32_t)((sizeof((uint32_t[]){__VA_ARGS__}) / 4 + 1) << 16 | (code)), __VA_ARGS__

SCENARIO(spirv_shaders_come_back)
{
    enum {
        MAIN = 1,
        VOID,
        SIGNATURE,
        WORD,
        BLOCK,
        BLOCK_POINTER,
        WORD_POINTER,
        STATE,
        ZERO,
        FACTOR,
        START,
        ADDRESS,
        OLD,
        NEW,
        ID_BOUND
    };
    enum {
        STORAGE_BUFFER = 12
    };
    /* Multiplies the first word of binding 0 by 77. */
    // clang-format off
    uint32_t code[] = {
        0x07230203, 0x00010300, 0, ID_BOUND, 0,
        OP(17, 1),                                   /* Capability Shader */
        OP(14, 0, 1),                                /* MemoryModel Logical GLSL450 */
        OP(15, 5, MAIN, 0x6e69616d, 0),              /* EntryPoint GLCompute "main" */
        OP(16, MAIN, 17, 1, 1, 1),                   /* ExecutionMode LocalSize */
        OP(71, BLOCK, 2),                            /* Decorate Block */
        OP(72, BLOCK, 0, 35, 0),                     /* MemberDecorate Offset */
        OP(71, STATE, 34, 0),                        /* Decorate DescriptorSet */
        OP(71, STATE, 33, 0),                        /* Decorate Binding */
        OP(19, VOID),                                /* TypeVoid */
        OP(33, SIGNATURE, VOID),                     /* TypeFunction */
        OP(21, WORD, 32, 0),                         /* TypeInt */
        OP(30, BLOCK, WORD),                         /* TypeStruct */
        OP(32, BLOCK_POINTER, STORAGE_BUFFER, BLOCK),/* TypePointer */
        OP(32, WORD_POINTER, STORAGE_BUFFER, WORD),  /* TypePointer */
        OP(43, WORD, ZERO, 0),                       /* Constant */
        OP(43, WORD, FACTOR, 77),                    /* Constant */
        OP(59, BLOCK_POINTER, STATE, STORAGE_BUFFER),/* Variable */
        OP(54, VOID, MAIN, 0, SIGNATURE),            /* Function */
        OP(248, START),                              /* Label */
        OP(65, WORD_POINTER, ADDRESS, STATE, ZERO),  /* AccessChain */
        OP(61, WORD, OLD, ADDRESS),                  /* Load */
        OP(132, WORD, NEW, OLD, FACTOR),             /* IMul */
        OP(62, ADDRESS, NEW),                        /* Store */
        1 << 16 | 253,                               /* Return */
        1 << 16 | 56,                                /* FunctionEnd */
    };
    // clang-format on
    WGPUShaderSourceSPIRV source = {
        .chain.sType = WGPUSType_ShaderSourceSPIRV, .codeSize = TEST_COUNT(code), .code = code};
    WGPUComputePipeline pipeline = kernel_from(s, &source.chain);
    explicit_bzero(code, sizeof code);
    run_across_a_loss(s, pipeline, 1);
}

SCENARIO(glsl_shaders_come_back_with_their_defines)
{
    char code[] = "#version 450\n"
                  "layout(local_size_x = 1) in;\n"
                  "layout(set = 0, binding = 0) buffer State { uint state[]; };\n"
                  "void main() { state[gl_WorkGroupID.x] *= FACTOR; }\n";
    char value[] = "4321u";
    WGPUShaderDefine define = {TEST_TEXT("FACTOR"), TEST_TEXT(value)};
    WGPUShaderSourceGLSL source = {.chain.sType = (WGPUSType)WGPUSType_ShaderSourceGLSL,
                                   .stage = WGPUShaderStage_Compute,
                                   .code = TEST_TEXT(code),
                                   .defineCount = 1,
                                   .defines = &define};
    WGPUComputePipeline pipeline = kernel_from(s, &source.chain);
    explicit_bzero(code, sizeof code);
    explicit_bzero(value, sizeof value);
    run_across_a_loss(s, pipeline, WORDS);
}

static WGPUBindGroupLayout array_layout(scene *s, uint32_t count)
{
    WGPUBindGroupLayoutEntryExtras extras = {
        .chain.sType = (WGPUSType)WGPUSType_BindGroupLayoutEntryExtras, .count = count};
    WGPUBindGroupLayoutEntry entries[] = {
        {.buffer.type = WGPUBufferBindingType_Storage},
        {.texture = {.sampleType = WGPUTextureSampleType_Float,
                     .viewDimension = WGPUTextureViewDimension_2D}},
        {.sampler.type = WGPUSamplerBindingType_Filtering},
    };
    for (uint32_t i = 0; i < TEST_COUNT(entries); i++) {
        entries[i].nextInChain = &extras.chain;
        entries[i].binding = i;
        entries[i].visibility = WGPUShaderStage_Compute;
    }
    const WGPUBindGroupLayoutDescriptor descriptor = {.entryCount = TEST_COUNT(entries),
                                                      .entries = entries};
    return wgpuDeviceCreateBindGroupLayout(s->gpu.device, &descriptor);
}

static WGPUTextureView noisy_view(scene *s, uint32_t seed)
{
    const WGPUTexelCopyTextureInfo to = {
        .texture = OWN(s, test_texture(&s->gpu, WGPUTextureFormat_RGBA8Unorm,
                                       WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst,
                                       4, 1, 1))};
    const WGPUTexelCopyBufferInfo from = {{.bytesPerRow = 256, .rowsPerImage = 1},
                                          noise(s, WGPUBufferUsage_CopySrc, 16, seed)};
    WGPUCommandEncoder encoder = new_encoder(s);
    wgpuCommandEncoderCopyBufferToTexture(encoder, &from, &to, &(WGPUExtent3D){4, 1, 1});
    test_submit(&s->gpu, encoder);
    return OWN(s, wgpuTextureCreateView(to.texture, NULL));
}

static void use_binding_arrays(scene *s)
{
    enum {
        COUNT = 2
    };
    WGPUBindGroupLayout layout = array_layout(s, COUNT);
    const WGPUPipelineLayoutDescriptor layouts = {.bindGroupLayoutCount = 1,
                                                  .bindGroupLayouts = &layout};
    WGPUComputePipeline pipeline = kernel(
        s, (WGPUComputePipelineDescriptor){
               .layout = OWN(s, wgpuDeviceCreatePipelineLayout(s->gpu.device, &layouts)),
               .compute.module = test_shader(
                   &s->gpu, WGSL_STIR
                   "struct State { words: array<u32, 8> }"
                   "@group(0) @binding(0) var<storage, read_write> states: binding_array<State, 2>;"
                   "@group(0) @binding(1) var images: binding_array<texture_2d<f32>, 2>;"
                   "@group(0) @binding(2) var samplers: binding_array<sampler, 2>;"
                   "@compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {"
                   "  let at = vec2f(f32(id.x) / 7, 0);"
                   "  let a = pack4x8unorm(textureSampleLevel(images[0], samplers[1], at, 0));"
                   "  let b = pack4x8unorm(textureSampleLevel(images[1], samplers[0], at, 0));"
                   "  states[0].words[id.x] = stir(states[1].words[id.x], a);"
                   "  states[1].words[id.x] = stir(states[0].words[id.x], b); }")});

    WGPUBuffer buffers[COUNT];
    WGPUTextureView views[COUNT];
    WGPUSampler samplers[COUNT];
    for (uint32_t i = 0; i < COUNT; i++)
        buffers[i] = noise(s, STORAGE, sizeof(uint32_t) * WORDS, i);
    const unsigned mark = s->owned_count;
    for (uint32_t i = 0; i < COUNT; i++) {
        views[i] = noisy_view(s, 10 + i);
        const WGPUSamplerDescriptor descriptor = {
            .magFilter = i ? WGPUFilterMode_Linear : WGPUFilterMode_Nearest, .maxAnisotropy = 1};
        samplers[i] = OWN(s, wgpuDeviceCreateSampler(s->gpu.device, &descriptor));
    }
    const WGPUChainedStruct link = {.sType = (WGPUSType)WGPUSType_BindGroupEntryExtras};
    WGPUBindGroupEntryExtras extras[] = {
        {.chain = link, .buffers = buffers, .bufferCount = COUNT},
        {.chain = link, .textureViews = views, .textureViewCount = COUNT},
        {.chain = link, .samplers = samplers, .samplerCount = COUNT},
    };
    WGPUBindGroupEntry entries[] = {
        {.nextInChain = &extras[0].chain, .size = sizeof(uint32_t) * WORDS},
        {.nextInChain = &extras[1].chain},
        {.nextInChain = &extras[2].chain}};
    WGPUBindGroup group = group_of(s, layout, TEST_COUNT(entries), entries);
    wgpuBindGroupAddRef(group);
    release_since(s, mark);
    OWN(s, group);

    run(s, pipeline, group, WORDS);
    lose_device(s);
    run(s, pipeline, group, WORDS / 2);
    observe_buffer(s, buffers[0], "the first buffer");
    observe_buffer(s, buffers[1], "the second buffer");
}

TEST(binding_arrays_of_buffers_textures_and_samplers_come_back)
{
    /* wgpu-native 27 has the features, but no way to raise their limit from zero. */
    if (TEST_ABI == 27)
        skip();
    assert_comes_back(0, use_binding_arrays);
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(automatic_layouts_come_back_and_stay_tied_to_their_pipeline),
        cmocka_unit_test(override_constants_of_kernels_come_back),
        cmocka_unit_test(override_constants_of_both_render_stages_come_back),
#ifndef TEST_ON_DAWN
        cmocka_unit_test(spirv_shaders_come_back),
        cmocka_unit_test(glsl_shaders_come_back_with_their_defines),
        cmocka_unit_test(binding_arrays_of_buffers_textures_and_samplers_come_back),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
