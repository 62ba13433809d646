#include "scene/render/behind.h"

#include "halve.wgsl.h"

static bool create_filter(ul_behind *behind, unlost_engine *engine, unlost_error *error)
{
    WGPUBindGroupLayoutEntry slots[] = {
        ul_texture_slot(WGPUTextureSampleType_Float, WGPUTextureViewDimension_2D),
        ul_sampler_slot(WGPUSamplerBindingType_Filtering)};
    const ul_filter_desc desc = {
        .module = unlost_engine_create_shader(engine, "halve", halve_wgsl, error),
        .entry = "halve",
        .format = UL_RADIANCE_FORMAT,
        .slots = slots,
        .slot_count = UL_COUNT(slots)};
    if (!desc.module)
        return false;
    behind->halve = ul_filter_create(unlost_engine_device(engine), &desc);
    wgpuShaderModuleRelease(desc.module);
    return true;
}

bool ul_behind_prepare(ul_behind *behind, unlost_engine *engine, uint32_t width, uint32_t height,
                       unlost_error *error)
{
    /* The roughest glass blurs by a fifth of the height. */
    const ul_picture_desc desc = {.label = "scene behind glass",
                                  .format = UL_RADIANCE_FORMAT,
                                  .usage = UL_DRAWN_AND_SAMPLED,
                                  .width = width,
                                  .height = height,
                                  .levels = 32 - (uint32_t)__builtin_clz(height / 2 | 1),
                                  .transient = true};
    return (behind->halve.pipeline || create_filter(behind, engine, error)) &&
           (behind->picture.texture || ul_picture_create(engine, &desc, &behind->picture, error));
}

void ul_behind_capture(const ul_behind *behind, WGPUCommandEncoder encoder, WGPUTextureView scene,
                       WGPUSampler linear)
{
    WGPUTextureView last = NULL;
    for (uint32_t level = 0; level < wgpuTextureGetMipLevelCount(behind->picture.texture);
         level++) {
        WGPUTextureView target = ul_picture_slice(&behind->picture, level, 0);
        WGPUBindGroupEntry inputs[] = {{.textureView = last ? last : scene}, {.sampler = linear}};
        ul_filter_run(&behind->halve, encoder, inputs, target, level);
        UL_RELEASE(TextureView, last);
        last = target;
    }
    UL_RELEASE(TextureView, last);
}

void ul_behind_free(ul_behind *behind, unlost_engine *engine)
{
    ul_picture_release(engine, &behind->picture);
    ul_filter_release(&behind->halve);
}
