#include "scene/environment/bake.h"

#include <stdio.h>

#include "bake.wgsl.h"
#include "bake_sheen.wgsl.h"
#include "sheen.wgsl.h"

#define TABLE_SIZE 64

static bool create_filter(unlost_engine *engine, const char *source, ul_filter_desc *desc,
                          ul_filter *filter, unlost_error *error)
{
    desc->module = unlost_engine_create_shader(engine, desc->entry, source, error);
    if (!desc->module)
        return false;
    *filter = ul_filter_create(unlost_engine_device(engine), desc);
    wgpuShaderModuleRelease(desc->module);
    return true;
}

bool ul_bake_levels(unlost_engine *engine, const ul_picture *source, const ul_picture *cube,
                    unlost_error *error)
{
    WGPUBindGroupLayoutEntry slots[] = {
        ul_texture_slot(WGPUTextureSampleType_Float, WGPUTextureViewDimension_Cube),
        ul_sampler_slot(WGPUSamplerBindingType_Filtering)};
    ul_filter_desc desc = {.entry = "prefilter",
                           .format = UL_RADIANCE_FORMAT,
                           .slots = slots,
                           .slot_count = UL_COUNT(slots)};
    ul_filter filter;
    if (!create_filter(engine, bake_wgsl, &desc, &filter, error))
        return false;

    WGPUBindGroupEntry inputs[] = {{.textureView = source->view},
                                   {.sampler = ul_linear_sampler(filter.device, 0)}};
    const uint32_t levels = wgpuTextureGetMipLevelCount(cube->texture);
    for (uint32_t level = 1; level < levels; level++) {
        WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(filter.device, NULL);
        for (uint32_t face = 0; face < 6; face++) {
            WGPUTextureView target = ul_picture_slice(cube, level, face);
            ul_filter_run(&filter, encoder, inputs, target, face | level << 4 | levels << 8);
            wgpuTextureViewRelease(target);
        }
        ul_submit(engine, encoder);
    }
    wgpuSamplerRelease(inputs[1].sampler);
    ul_filter_release(&filter);
    return true;
}

static bool integrate(unlost_engine *engine, const char *source, ul_filter_desc desc,
                      const ul_picture *table, unlost_error *error)
{
    ul_filter filter;
    desc.format = UL_RADIANCE_FORMAT;
    if (!create_filter(engine, source, &desc, &filter, error))
        return false;
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(filter.device, NULL);
    ul_filter_run(&filter, encoder, NULL, table->view, 0);
    ul_submit(engine, encoder);
    ul_filter_release(&filter);
    return true;
}

bool ul_bake_brdf_table(unlost_engine *engine, ul_picture *table, unlost_error *error)
{
    const ul_picture_desc picture = {.label = "BRDF table",
                                     .format = UL_RADIANCE_FORMAT,
                                     .usage = UL_DRAWN_AND_SAMPLED,
                                     .width = TABLE_SIZE,
                                     .height = TABLE_SIZE};
    return ul_picture_create(engine, &picture, table, error) &&
           integrate(engine, bake_wgsl, (ul_filter_desc){.entry = "integrate_brdf"}, table, error);
}

bool ul_bake_sheen_table(unlost_engine *engine, const ul_picture *table, unlost_error *error)
{
    char source[sizeof bake_wgsl + sizeof sheen_wgsl + sizeof bake_sheen_wgsl];
    snprintf(source, sizeof source, "%s%s%s", bake_wgsl, sheen_wgsl, bake_sheen_wgsl);
    return integrate(engine, source, (ul_filter_desc){.entry = "integrate_sheen", .over = true},
                     table, error);
}
