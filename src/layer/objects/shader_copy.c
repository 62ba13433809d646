#include "layer/objects/shader_copy.h"

#include "layer/device/connection.h"
#include "layer/support/numbers.h"
#include "shader_copy.wgsl.h"

#include <stdio.h>

enum {
    STENCIL_BITS = 8,
    CORRECTIONS = 7
};

static const struct {
    const char *scalar, *restore;
} KINDS[] = {
    [UL_TEXEL_FLOAT] = {"f32", "restore_colour"},    [UL_TEXEL_UINT] = {"u32", "restore_colour"},
    [UL_TEXEL_SINT] = {"i32", "restore_colour"},     [UL_TEXEL_DEPTH] = {"f32", "restore_depth"},
    [UL_TEXEL_STENCIL] = {"u32", "restore_stencil"},
};

static ul_texel_kind kind_of(const ul_texture *texture, uint32_t plane)
{
    return texture->resource.format.planes[plane].kind;
}

static bool is_colour(ul_texel_kind kind)
{
    return kind != UL_TEXEL_DEPTH && kind != UL_TEXEL_STENCIL;
}

static WGPUTextureFormat carrier_format(const ul_texture *texture, uint32_t plane)
{
    ul_texel_kind kind = kind_of(texture, plane);
    if (is_colour(kind))
        return texture->info.format;
    return kind == UL_TEXEL_DEPTH ? WGPUTextureFormat_R32Float : WGPUTextureFormat_R8Uint;
}

WGPUTexture ul_carrier_new(const ul_texture *texture, ul_cell_place place)
{
    WGPUTextureUsage usage = WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst |
                             WGPUTextureUsage_TextureBinding | WGPUTextureUsage_RenderAttachment;
    WGPUExtent3D size = texture->info.size;
    return ul_make_texture(texture->resource.base.device, carrier_format(texture, place.plane),
                           usage, (uint32_t)ul_max(size.width >> place.mip, 1),
                           (uint32_t)ul_max(size.height >> place.mip, 1));
}

typedef struct fragment {
    const char *entry_point;
    ul_texel_kind kind;
    bool multisampled_source;
} fragment;

static WGPURenderPipeline make_pipeline(ul_device *device, ul_tool_key key, fragment stage,
                                        uint32_t samples, WGPUTextureFormat colour,
                                        const WGPUDepthStencilState *depth_stencil)
{
    char wgsl[sizeof shader_copy_wgsl + 128];
    (void)snprintf(wgsl, sizeof wgsl, "alias Scalar = %s; alias Source = texture_%s2d<%s>;\n%s",
                   KINDS[stage.kind].scalar, stage.multisampled_source ? "multisampled_" : "",
                   KINDS[stage.kind].scalar, shader_copy_wgsl);
    WGPUShaderModule module = ul_compile(device, wgsl);
    WGPUColorTargetState target = {.format = colour, .writeMask = WGPUColorWriteMask_All};
    WGPURenderPipelineDescriptor descriptor = {
        .label = UL_TEXT("unlost copy"),
        .vertex = {.module = module, .entryPoint = UL_TEXT("vertex")},
        .primitive.topology = WGPUPrimitiveTopology_TriangleList,
        .depthStencil = depth_stencil,
        .multisample = {.count = samples, .mask = UINT32_MAX},
        .fragment = &(WGPUFragmentState){.module = module,
                                         .entryPoint = UL_TEXT(stage.entry_point),
                                         .targetCount = depth_stencil ? 0 : 1,
                                         .targets = &target},
    };
    WGPURenderPipeline pipeline =
        ul_trap_sprung() ? NULL : ul_gpu.DeviceCreateRenderPipeline(device->base.twin, &descriptor);
    ul_gpu.ShaderModuleRelease(module);
    return ul_tool_add(device, key, UL_RenderPipeline, pipeline);
}

static WGPURenderPipeline save_pipeline(const ul_texture *texture, uint32_t plane)
{
    ul_device *device = texture->resource.base.device;
    bool multisampled = texture->resource.samples > 1;
    ul_tool_key key = {UL_TOOL_SAVE_SHADER, carrier_format(texture, plane), multisampled, 0};
    WGPURenderPipeline pipeline = ul_tool_find(device, key);
    if (pipeline)
        return pipeline;

    return make_pipeline(device, key, (fragment){"save", kind_of(texture, plane), multisampled}, 1,
                         key.format, NULL);
}

static WGPUDepthStencilState depth_stencil_state(WGPUTextureFormat format, ul_texel_kind kind,
                                                 uint32_t bit)
{
    WGPUStencilFaceState face = {
        .compare = WGPUCompareFunction_Always,
        .failOp = WGPUStencilOperation_Keep,
        .depthFailOp = WGPUStencilOperation_Keep,
        .passOp =
            kind == UL_TEXEL_STENCIL ? WGPUStencilOperation_Invert : WGPUStencilOperation_Keep,
    };
    return (WGPUDepthStencilState){
        .format = format,
        .depthWriteEnabled =
            kind == UL_TEXEL_DEPTH ? WGPUOptionalBool_True : WGPUOptionalBool_False,
        .depthCompare = WGPUCompareFunction_Always,
        .stencilFront = face,
        .stencilBack = face,
        .stencilWriteMask = kind == UL_TEXEL_STENCIL ? 1U << bit : 0,
    };
}

/* A shader cannot write stencil, so that takes a pipeline and a draw for each bit. */
static WGPURenderPipeline restore_pipeline(const ul_texture *texture, uint32_t plane, uint32_t bit)
{
    ul_device *device = texture->resource.base.device;
    ul_tool_key key = {UL_TOOL_RESTORE_SHADER, texture->info.format, texture->resource.samples,
                       plane * STENCIL_BITS + bit};
    WGPURenderPipeline pipeline = ul_tool_find(device, key);
    if (pipeline)
        return pipeline;

    ul_texel_kind kind = kind_of(texture, plane);
    WGPUDepthStencilState state = depth_stencil_state(key.format, kind, bit);
    return make_pipeline(device, key, (fragment){KINDS[kind].restore, kind, false}, key.samples,
                         key.format, is_colour(kind) ? NULL : &state);
}

static WGPURenderPipeline correct_pipeline(const ul_texture *texture)
{
    ul_device *device = texture->resource.base.device;
    ul_tool_key key = {UL_TOOL_CORRECT_SHADER, texture->info.format, texture->resource.samples, 0};
    WGPURenderPipeline pipeline = ul_tool_find(device, key);
    if (pipeline)
        return pipeline;

    WGPUDepthStencilState state = depth_stencil_state(key.format, UL_TEXEL_DEPTH, 0);
    return make_pipeline(device, key, (fragment){"correct_depth", UL_TEXEL_DEPTH, false},
                         key.samples, key.format, &state);
}

static WGPUTextureView view_of_cell(const ul_texture *texture, ul_cell_place place,
                                    WGPUTextureAspect aspect)
{
    WGPUTextureViewDescriptor descriptor = {
        .dimension = WGPUTextureViewDimension_2D,
        .baseMipLevel = place.mip,
        .mipLevelCount = 1,
        .baseArrayLayer = place.layer,
        .arrayLayerCount = 1,
        .aspect = aspect,
    };
    return ul_gpu.TextureCreateView(texture->resource.base.twin, &descriptor);
}

/* `second` may be NULL. */
static void draw(ul_device *device, WGPURenderPassEncoder pass, WGPURenderPipeline pipeline,
                 WGPUTextureView source, WGPUTextureView second, uint32_t instance)
{
    if (!pipeline)
        return;
    WGPUBindGroupLayout layout = ul_gpu.RenderPipelineGetBindGroupLayout(pipeline, 0);
    WGPUBindGroupEntry entries[] = {{.binding = 0, .textureView = source},
                                    {.binding = 1, .textureView = second}};
    WGPUBindGroupDescriptor descriptor = {
        .layout = layout, .entryCount = second ? 2 : 1, .entries = entries};
    WGPUBindGroup group = ul_gpu.DeviceCreateBindGroup(device->base.twin, &descriptor);
    ul_gpu.RenderPassEncoderSetPipeline(pass, pipeline);
    ul_gpu.RenderPassEncoderSetBindGroup(pass, 0, group, 0, NULL);
    ul_gpu.RenderPassEncoderDraw(pass, 3, 1, 0, instance);
    ul_gpu.BindGroupRelease(group);
    ul_gpu.BindGroupLayoutRelease(layout);
}

static WGPURenderPassEncoder begin_colour_pass(WGPUCommandEncoder encoder, WGPUTextureView target)
{
    WGPURenderPassColorAttachment colour = {.view = target,
                                            .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                            .loadOp = WGPULoadOp_Load,
                                            .storeOp = WGPUStoreOp_Store};
    return ul_gpu.CommandEncoderBeginRenderPass(
        encoder,
        &(WGPURenderPassDescriptor){.colorAttachmentCount = 1, .colorAttachments = &colour});
}

static WGPURenderPassEncoder begin_depth_pass(WGPUCommandEncoder encoder, WGPUTextureView target,
                                              const ul_format *format)
{
    WGPURenderPassDepthStencilAttachment attachment = {.view = target};
    if (ul_format_planes(format, WGPUTextureAspect_DepthOnly)) {
        attachment.depthLoadOp = WGPULoadOp_Load;
        attachment.depthStoreOp = WGPUStoreOp_Store;
    }
    if (ul_format_planes(format, WGPUTextureAspect_StencilOnly)) {
        attachment.stencilLoadOp = WGPULoadOp_Load;
        attachment.stencilStoreOp = WGPUStoreOp_Store;
    }
    return ul_gpu.CommandEncoderBeginRenderPass(
        encoder, &(WGPURenderPassDescriptor){.depthStencilAttachment = &attachment});
}

static void end_pass(WGPURenderPassEncoder pass, WGPUTextureView source, WGPUTextureView target)
{
    ul_gpu.RenderPassEncoderEnd(pass);
    ul_gpu.RenderPassEncoderRelease(pass);
    ul_backend_release(UL_TextureView, source);
    ul_gpu.TextureViewRelease(target);
}

void ul_draw_to_carrier(WGPUCommandEncoder encoder, const ul_texture *texture, ul_cell_place place,
                        uint32_t sample, WGPUTexture carrier)
{
    WGPUTextureView source = view_of_cell(
        texture, place, ul_plane_aspect(&texture->resource.format.planes[place.plane]));
    WGPUTextureView target = ul_gpu.TextureCreateView(carrier, NULL);
    WGPURenderPassEncoder pass = begin_colour_pass(encoder, target);
    draw(texture->resource.base.device, pass, save_pipeline(texture, place.plane), source, NULL,
         sample);
    end_pass(pass, source, target);
}

/* Some drivers read 24-bit depth a unit or two away from the float that writes it. */
static void correct_depth(WGPUCommandEncoder encoder, const ul_texture *texture,
                          ul_cell_place place, uint32_t sample, WGPUTexture carrier)
{
    WGPUTexture read_again = ul_carrier_new(texture, place);
    WGPUTextureView present = ul_gpu.TextureCreateView(read_again, NULL);
    for (uint32_t round = 0; round < CORRECTIONS; round++) {
        ul_draw_to_carrier(encoder, texture, place, sample, read_again);
        WGPUTextureView wanted = ul_gpu.TextureCreateView(carrier, NULL);
        WGPUTextureView target = view_of_cell(texture, place, WGPUTextureAspect_All);
        WGPURenderPassEncoder pass = begin_depth_pass(encoder, target, &texture->resource.format);
        draw(texture->resource.base.device, pass, correct_pipeline(texture), wanted, present,
             sample * STENCIL_BITS + round);
        end_pass(pass, wanted, target);
    }
    ul_gpu.TextureViewRelease(present);
    ul_gpu.TextureRelease(read_again);
}

void ul_draw_from_carrier(WGPUCommandEncoder encoder, const ul_texture *texture,
                          ul_cell_place place, uint32_t sample, WGPUTexture carrier)
{
    ul_texel_kind kind = kind_of(texture, place.plane);
    WGPUTextureView source = ul_gpu.TextureCreateView(carrier, NULL);
    WGPUTextureView target = view_of_cell(texture, place, WGPUTextureAspect_All);
    WGPURenderPassEncoder pass = is_colour(kind)
                                     ? begin_colour_pass(encoder, target)
                                     : begin_depth_pass(encoder, target, &texture->resource.format);
    for (uint32_t bit = 0; bit < (kind == UL_TEXEL_STENCIL ? STENCIL_BITS : 1); bit++)
        draw(texture->resource.base.device, pass, restore_pipeline(texture, place.plane, bit),
             source, NULL, sample * STENCIL_BITS + bit);
    end_pass(pass, source, target);

    WGPUTextureFormat format = texture->info.format;
    if (kind == UL_TEXEL_DEPTH && (format == WGPUTextureFormat_Depth24Plus ||
                                   format == WGPUTextureFormat_Depth24PlusStencil8))
        correct_depth(encoder, texture, place, sample, carrier);
}

void ul_touch_depth_stencil(WGPUCommandEncoder encoder, const ul_texture *texture,
                            ul_cell_place place)
{
    WGPUTextureView target = view_of_cell(texture, place, WGPUTextureAspect_All);
    end_pass(begin_depth_pass(encoder, target, &texture->resource.format), NULL, target);
}
