#include "programs/brush.h"

/* Strokes lean in depth, each its own way, so that they cut through one another. */
static const char shader[] =
    "struct Corner { @builtin(position) at: vec4f, @location(0) @interpolate(flat) ink: vec4f }\n"
    "@vertex fn place(@builtin(vertex_index) v: u32, @builtin(instance_index) n: u32) -> Corner {\n"
    "    let random = unpack4x8unorm((n * 3u + v + 1u) * 2654435761u);\n"
    "    let corner = vec2f(f32(v & 1u), f32(v >> 1u)) * 2.0 - 1.3;\n"
    "    return Corner(vec4f(corner + random.xy * 0.6, random.w, 1.0), vec4f(random.wzy, 0.5));\n"
    "}\n"
    "@fragment fn shade(corner: Corner) -> @location(0) vec4f { return corner.ink; }\n";

WGPURenderPipeline brush_pipeline(test_gpu *gpu, uint32_t samples)
{
    const WGPUBlendComponent over = {WGPUBlendOperation_Add, WGPUBlendFactor_SrcAlpha,
                                     WGPUBlendFactor_OneMinusSrcAlpha};
    const WGPUBlendState blend = {over, over};
    const WGPUColorTargetState target = {
        .format = BRUSH_FORMAT, .blend = &blend, .writeMask = WGPUColorWriteMask_All};
    const WGPUStencilFaceState untouched = {WGPUCompareFunction_Always, WGPUStencilOperation_Keep,
                                            WGPUStencilOperation_Keep, WGPUStencilOperation_Keep};
    const WGPUDepthStencilState depth = {
        .format = BRUSH_DEPTH_FORMAT,
        .depthWriteEnabled = WGPUOptionalBool_True,
        .depthCompare = WGPUCompareFunction_Less,
        .stencilFront = untouched,
        .stencilBack = untouched,
    };
    WGPUShaderModule module = test_shader(gpu, shader);
    const WGPUFragmentState fragment = {
        .module = module, .entryPoint = TEST_TEXT("shade"), .targetCount = 1, .targets = &target};
    const WGPURenderPipelineDescriptor descriptor = {
        .vertex = {.module = module, .entryPoint = TEST_TEXT("place")},
        .primitive.topology = WGPUPrimitiveTopology_TriangleList,
        .depthStencil = samples > 1 ? &depth : NULL,
        .multisample = {.count = samples, .mask = ~0U},
        .fragment = &fragment,
    };
    WGPURenderPipeline pipeline = wgpuDeviceCreateRenderPipeline(gpu->device, &descriptor);
    wgpuShaderModuleRelease(module);
    return pipeline;
}

void brush_stroke(WGPUCommandEncoder encoder, stroke what)
{
    const WGPULoadOp load = what.clear ? WGPULoadOp_Clear : WGPULoadOp_Load;
    const WGPURenderPassColorAttachment color = {
        .view = what.target,
        .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
        .resolveTarget = what.resolve,
        .loadOp = load,
        .storeOp = WGPUStoreOp_Store,
        .clearValue = {0.2, 0.4, 0.6, 1},
    };
    const WGPURenderPassDepthStencilAttachment depth = {.view = what.depth,
                                                        .depthLoadOp = load,
                                                        .depthStoreOp = WGPUStoreOp_Store,
                                                        .depthClearValue = 1};
    const WGPURenderPassDescriptor descriptor = {
        .colorAttachmentCount = 1,
        .colorAttachments = &color,
        .depthStencilAttachment = what.depth ? &depth : NULL,
    };
    WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(encoder, &descriptor);
    wgpuRenderPassEncoderSetPipeline(pass, what.pipeline);
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, what.number);
    wgpuRenderPassEncoderEnd(pass);
    wgpuRenderPassEncoderRelease(pass);
}

void brush_submit(test_gpu *gpu, stroke what)
{
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu->device, NULL);
    brush_stroke(encoder, what);
    test_submit(gpu, encoder);
}
