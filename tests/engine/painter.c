#include "engine/painter.h"

#include <stdlib.h>

#include "painter.wgsl.h"

static void update(TEST_UNUSED const unlost_frame *frame, void *userdata)
{
    ((painter *)userdata)->updates++;
}

static bool pump(void *userdata)
{
    ((painter *)userdata)->pumps++;
    return false;
}

static void draw(const unlost_frame *frame, void *userdata)
{
    painter *self = userdata;
    self->draws++;
    const WGPURenderPassColorAttachment target = {.view =
                                                      self->target ? self->target : frame->target,
                                                  .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                                  .loadOp = WGPULoadOp_Load,
                                                  .storeOp = WGPUStoreOp_Store};
    WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(
        frame->encoder,
        &(WGPURenderPassDescriptor){.colorAttachmentCount = 1, .colorAttachments = &target});
    wgpuRenderPassEncoderSetPipeline(pass, self->pipeline);
    wgpuRenderPassEncoderSetBindGroup(pass, 0, self->group, 0, NULL);
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    wgpuRenderPassEncoderEnd(pass);
    wgpuRenderPassEncoderRelease(pass);
}

static WGPURenderPipeline create_pipeline(unlost_engine *engine, WGPUTextureFormat format)
{
    /* Not unlost_engine_create_shader, which would wait for a lost device. */
    WGPUShaderSourceWGSL source = {.chain.sType = WGPUSType_ShaderSourceWGSL,
                                   .code = UNLOST_STRING(painter_wgsl)};
    WGPUShaderModule shader = wgpuDeviceCreateShaderModule(
        unlost_engine_device(engine), &(WGPUShaderModuleDescriptor){.nextInChain = &source.chain});
    const WGPUBlendComponent over = {WGPUBlendOperation_Add, WGPUBlendFactor_SrcAlpha,
                                     WGPUBlendFactor_OneMinusSrcAlpha};
    const WGPUColorTargetState target = {.format = format,
                                         .blend = &(WGPUBlendState){over, over},
                                         .writeMask = WGPUColorWriteMask_All};
    WGPURenderPipeline pipeline = wgpuDeviceCreateRenderPipeline(
        unlost_engine_device(engine),
        &(WGPURenderPipelineDescriptor){
            .vertex = {.module = shader, .entryPoint = UNLOST_STRING("vertex")},
            .primitive.topology = WGPUPrimitiveTopology_TriangleList,
            .multisample = {.count = 1, .mask = ~0U},
            .fragment = &(WGPUFragmentState){.module = shader,
                                             .entryPoint = UNLOST_STRING("fragment"),
                                             .targetCount = 1,
                                             .targets = &target},
        });
    wgpuShaderModuleRelease(shader);
    return pipeline;
}

void painter_open(painter *self, unlost_surface *surface, unlost_kind kind, unlost_texture *texture)
{
    static const float white[] = {1, 1, 1, 1};
    const unlost_surface_info info = unlost_surface_get_info(surface);
    unlost_engine *engine = info.engine;
    *self = (painter){
        .engine = engine,
        .texture =
            texture ? unlost_texture_acquire(texture) : pattern_texture(engine, 8, kind, NULL),
        .pipeline = create_pipeline(engine, info.format),
    };
    const WGPUBufferDescriptor tint = {.label = UNLOST_STRING("tint"),
                                       .usage = WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst,
                                       .size = sizeof white};
    self->tint = unlost_kind_create_buffer(engine, kind, &tint, NULL, NULL);
    assert_non_null(self->tint);
    wgpuQueueWriteBuffer(unlost_engine_queue(engine), self->tint, 0, white, sizeof white);

    const unlost_texture_info picture = unlost_texture_get_info(self->texture);
    const WGPUBindGroupEntry entries[] = {
        {.binding = 0, .buffer = self->tint, .size = sizeof white},
        {.binding = 1, .textureView = picture.view},
        {.binding = 2, .sampler = picture.sampler}};
    WGPUBindGroupLayout layout = wgpuRenderPipelineGetBindGroupLayout(self->pipeline, 0);
    self->group = wgpuDeviceCreateBindGroup(
        unlost_engine_device(engine),
        &(WGPUBindGroupDescriptor){.layout = layout, .entryCount = 3, .entries = entries});
    wgpuBindGroupLayoutRelease(layout);

    const unlost_context_desc context = {.kind = kind,
                                         .surface = surface,
                                         .update = update,
                                         .draw = draw,
                                         .pump = pump,
                                         .userdata = self};
    unlost_error error;
    self->context = unlost_context_create(engine, &context, &error);
    if (!self->context)
        fail_msg("%s", error.message);
}

void painter_close(painter *self)
{
    unlost_context_destroy(self->context);
    wgpuBindGroupRelease(self->group);
    wgpuRenderPipelineRelease(self->pipeline);
    unlost_kind_release_buffer(self->engine, self->tint);
    unlost_texture_release(self->texture);
}

unlost_image pattern_image(uint32_t width, uint32_t height, uint32_t seed)
{
    const size_t size = (size_t)width * height * 4;
    const unlost_image image = {width, height, malloc(size)};
    test_fill(image.pixels, size, seed);
    for (size_t alpha = 3; alpha < size; alpha += 4)
        image.pixels[alpha] = 0xff;
    return image;
}

unlost_texture *pattern_texture(unlost_engine *engine, uint32_t side, uint32_t seed,
                                const unlost_texture_desc *desc)
{
    unlost_image image = pattern_image(side, side, seed);
    unlost_texture *texture =
        unlost_texture_from_pixels(engine, image.pixels, side, side, desc, NULL);
    unlost_image_free(&image);
    assert_non_null(texture);
    return texture;
}

static void hear_lost(unlost_engine *engine, unlost_loss_reason reason,
                      TEST_UNUSED const char *message, void *userdata)
{
    witness *self = userdata;
    self->lost++;
    self->reason = reason;
    if (self->on_lost)
        self->on_lost(self, engine);
}

static void hear_recovered(unlost_engine *engine, void *userdata)
{
    witness *self = userdata;
    self->recovered++;
    if (self->on_recovered)
        self->on_recovered(self, engine);
}

static void hear_failed(unlost_engine *engine, unlost_status code, const char *message,
                        void *userdata)
{
    witness *self = userdata;
    self->failed++;
    self->objects_at_failure = unlost_get_counters(unlost_engine_device(engine)).backend_objects;
    unlost_fail(&self->failure, code, "%s", message);
}

unlost_recovery_handle witness_enable(witness *self, unlost_engine *engine, unlost_kind kind)
{
    static unlost_recovery_handle (*const enablers[])(unlost_engine *,
                                                      const unlost_recovery_callbacks *) = {
        [UNLOST_KIND_SPRITE] = unlost_enable_sprite_recovery,
        [UNLOST_KIND_TEXT] = unlost_enable_text_recovery,
        [UNLOST_KIND_MAP] = unlost_enable_map_recovery,
        [UNLOST_KIND_SCENE] = unlost_enable_scene_recovery,
    };
    const unlost_recovery_handle handle = enablers[kind](
        engine, &(unlost_recovery_callbacks){hear_lost, hear_recovered, hear_failed, self});
    assert_int_not_equal(handle.id, 0);
    return handle;
}
