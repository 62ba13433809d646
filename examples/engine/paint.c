/* A context of the program's own, which paints a curve dot by dot on a canvas that only the GPU
 * holds. The device is lost half way, and the painting goes on.
 *
 *     paint           in a window
 *     paint OUT.png   offscreen */
#include <math.h>
#include <stdio.h>
#include <unlost/texture.h>

#include "paint.wgsl.h"

enum {
    SIDE = 400,
    DOTS = 360
};

typedef struct brush {
    WGPURenderPipeline pipeline;
    WGPUBindGroup group;
} brush;

typedef struct painting {
    WGPUTextureView canvas;
    WGPUBuffer centre;
    brush dab, show;
} painting;

static brush make_brush(WGPUDevice device, WGPUShaderModule shader, const char *entry,
                        WGPUTextureFormat format, WGPUBindGroupEntry input)
{
    const WGPUBlendComponent over = {WGPUBlendOperation_Add, WGPUBlendFactor_One,
                                     WGPUBlendFactor_OneMinusSrcAlpha};
    const WGPUColorTargetState target = {.format = format,
                                         .blend = &(WGPUBlendState){over, over},
                                         .writeMask = WGPUColorWriteMask_All};
    const WGPUFragmentState fragment = {
        .module = shader, .entryPoint = UNLOST_STRING(entry), .targetCount = 1, .targets = &target};
    WGPURenderPipeline pipeline = wgpuDeviceCreateRenderPipeline(
        device, &(WGPURenderPipelineDescriptor){
                    .vertex = {.module = shader, .entryPoint = UNLOST_STRING("cover")},
                    .primitive.topology = WGPUPrimitiveTopology_TriangleList,
                    .multisample = {.count = 1, .mask = ~0U},
                    .fragment = &fragment});
    WGPUBindGroupLayout layout = wgpuRenderPipelineGetBindGroupLayout(pipeline, 0);
    WGPUBindGroup group = wgpuDeviceCreateBindGroup(
        device, &(WGPUBindGroupDescriptor){.layout = layout, .entryCount = 1, .entries = &input});
    wgpuBindGroupLayoutRelease(layout);
    return (brush){pipeline, group};
}

static void release_brush(brush tool)
{
    wgpuBindGroupRelease(tool.group);
    wgpuRenderPipelineRelease(tool.pipeline);
}

static void stroke(WGPUCommandEncoder encoder, brush tool, WGPUTextureView view)
{
    const WGPURenderPassColorAttachment target = {.view = view,
                                                  .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                                  .loadOp = WGPULoadOp_Load,
                                                  .storeOp = WGPUStoreOp_Store};
    WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(
        encoder,
        &(WGPURenderPassDescriptor){.colorAttachmentCount = 1, .colorAttachments = &target});
    wgpuRenderPassEncoderSetPipeline(pass, tool.pipeline);
    wgpuRenderPassEncoderSetBindGroup(pass, 0, tool.group, 0, NULL);
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    wgpuRenderPassEncoderEnd(pass);
    wgpuRenderPassEncoderRelease(pass);
}

/* Whatever must happen once a frame belongs here, since `draw` may be repeated. */
static void update(const unlost_frame *frame, void *userdata)
{
    const painting *self = userdata;
    const float angle = (float)frame->index * 2 * (float)M_PI / DOTS;
    const float centre[] = {200 + 170 * sinf(3 * angle), 200 + 170 * sinf(2 * angle)};
    wgpuQueueWriteBuffer(unlost_engine_queue(frame->engine), self->centre, 0, centre,
                         sizeof centre);
    stroke(frame->encoder, self->dab, self->canvas);
#ifndef UNLOST_NO_DEBUG_LOSS
    if (frame->index == DOTS / 2)
        unlost_lose_device(unlost_engine_device(frame->engine), 500);
#endif
}

static void draw(const unlost_frame *frame, void *userdata)
{
    stroke(frame->encoder, ((const painting *)userdata)->show, frame->target);
}

static void on_recovered(unlost_engine *engine, void *userdata)
{
    (void)userdata;
    printf("recovered after %lu dots\n", (unsigned long)unlost_engine_get_info(engine).frames);
}

static void paint(unlost_engine *engine, const char *output, unlost_error *error)
{
    unlost_enable_sprite_recovery(engine,
                                  &(unlost_recovery_callbacks){.on_recovered = on_recovered});
    unlost_surface *surface = unlost_surface_create(
        engine, &(unlost_surface_desc){.window = !output, .width = SIDE, .height = SIDE}, error);
    unlost_texture *canvas =
        surface ? unlost_texture_create_target(engine, SIDE, SIDE, 0, NULL, error) : NULL;
    if (!canvas)
        return;

    WGPUDevice device = unlost_engine_device(engine);
    WGPUShaderModule shader = unlost_engine_create_shader(engine, "paint", paint_wgsl, error);
    painting self = {
        .canvas = unlost_texture_get_info(canvas).view,
        .centre = wgpuDeviceCreateBuffer(
            device,
            &(WGPUBufferDescriptor){.usage = WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst,
                                    .size = 8}),
    };
    self.dab = make_brush(device, shader, "dab", unlost_texture_get_info(canvas).format,
                          (WGPUBindGroupEntry){.binding = 0, .buffer = self.centre, .size = 8});
    self.show = make_brush(device, shader, "show", unlost_surface_get_info(surface).format,
                           (WGPUBindGroupEntry){.binding = 1, .textureView = self.canvas});
    unlost_context *context =
        unlost_context_create(engine,
                              &(unlost_context_desc){.kind = UNLOST_KIND_SPRITE,
                                                     .surface = surface,
                                                     .update = update,
                                                     .draw = draw,
                                                     .userdata = &self},
                              error);

    for (int dot = 0; output && dot < DOTS && error->status == UNLOST_OK; dot++)
        unlost_engine_render(engine, error);
    if (error->status == UNLOST_OK && output)
        unlost_surface_write_png(surface, output, error);
    else if (error->status == UNLOST_OK)
        unlost_engine_run(engine, error);

    unlost_context_destroy(context);
    release_brush(self.dab);
    release_brush(self.show);
    wgpuBufferRelease(self.centre);
    wgpuShaderModuleRelease(shader);
    unlost_texture_release(canvas);
}

int main(int argc, char **argv)
{
    unlost_error error = {0};
    unlost_engine *engine = unlost_engine_create(NULL, &error);
    if (engine)
        paint(engine, argc > 1 ? argv[1] : NULL, &error);
    unlost_engine_destroy(engine);
    if (error.status != UNLOST_OK)
        fprintf(stderr, "paint: %s\n", error.message);
    return error.status != UNLOST_OK;
}
