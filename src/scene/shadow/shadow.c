/* A shadow's settings and resources. */
#include "scene/shadow/shadow.h"

#include <math.h>
#include <stdlib.h>

#include "blur.wgsl.h"
#include "scene/support/host.h"

#define MAX_BLUR_KERNEL 64
#define MAX_BLUR_SCALE 16
#define USUAL_MAX_SIDE 8192 /* WebGPU's default limit. */

typedef struct listener {
    unlost_shadow_receiver *function;
    void *userdata;
} listener;

static unlost_shadow_desc with_defaults(unlost_shadow_desc desc)
{
    const bool cascaded = desc.type == UNLOST_SHADOW_CSM;
    desc.map_size = desc.map_size ? desc.map_size : 1024;
    desc.bias = ul_or(desc.bias, 0.001f);
    desc.depth_scale = ul_or(desc.depth_scale, 50);
    desc.blur_kernel = desc.blur_kernel ? desc.blur_kernel : 9;
    desc.blur_scale = ul_or(desc.blur_scale, 2);
    desc.cascades = !cascaded ? 1 : desc.cascades ? desc.cascades : UNLOST_MAX_CASCADES;
    desc.static_cache &= cascaded;
    return desc;
}

static unlost_status check(const unlost_node *light, const unlost_shadow_desc *desc,
                           unlost_error *error)
{
    const struct {
        const char *name;
        double value, least, most;
    } ranges[] = {{"type", desc->type, 0, UNLOST_SHADOW_CSM},
                  {"bias", desc->bias, -1, 1},
                  {"darkness", desc->darkness, 0, 1},
                  {"edge_falloff", desc->edge_falloff, 0, 1},
                  {"depth_scale", desc->depth_scale, 1, 10000},
                  {"blur_kernel", desc->blur_kernel, 1, MAX_BLUR_KERNEL},
                  {"blur_scale", desc->blur_scale, 1, MAX_BLUR_SCALE},
                  {"cascades", desc->cascades, 1, UNLOST_MAX_CASCADES},
                  {"max_distance", desc->max_distance, 0, INFINITY}};

    const unlost_status invalid = UNLOST_ERROR_INVALID_ARGUMENT;
    if (!light || light->light.type != UNLOST_LIGHT_DIRECTIONAL)
        return unlost_fail(error, invalid, "a shadow needs a node with a directional light");
    if (light->shadow)
        return unlost_fail(error, invalid, "the light has a shadow already");
    for (size_t i = 0; i < UL_COUNT(ranges); i++)
        if (!(ranges[i].value >= ranges[i].least && ranges[i].value <= ranges[i].most))
            return unlost_fail(error, invalid, "a shadow's %s is %g, but must be from %g to %g",
                               ranges[i].name, ranges[i].value, ranges[i].least, ranges[i].most);
    if (!(desc->ortho_min_z < desc->ortho_max_z) && (desc->ortho_min_z || desc->ortho_max_z))
        return unlost_fail(error, invalid, "ortho_min_z, %g, is not below ortho_max_z, %g",
                           desc->ortho_min_z, desc->ortho_max_z);
    return UNLOST_OK;
}

static bool create_blur(unlost_shadow *shadow, unlost_engine *engine, unlost_error *error)
{
    const unlost_shadow_desc *desc = &shadow->info.desc;
    const uint32_t size = (uint32_t)fmaxf(roundf((float)desc->map_size / desc->blur_scale), 1);
    ul_picture_desc picture = {.label = "shadow, blurred across",
                               .format = WGPUTextureFormat_RG32Float,
                               .usage = UL_DRAWN_AND_SAMPLED,
                               .width = size,
                               .height = desc->map_size};
    if (!ul_picture_create(engine, &picture, &shadow->blurred[0], error))
        return false;
    picture.label = "shadow, blurred";
    picture.height = size;
    if (!ul_picture_create(engine, &picture, &shadow->blurred[1], error))
        return false;

    WGPUBindGroupLayoutEntry slot =
        ul_texture_slot(WGPUTextureSampleType_UnfilterableFloat, WGPUTextureViewDimension_2D);
    const WGPUConstantEntry constants[] = {
        {.key = UNLOST_STRING("depth_scale"), .value = desc->depth_scale},
        {.key = UNLOST_STRING("kernel"), .value = desc->blur_kernel},
        {.key = UNLOST_STRING("shrink"), .value = (double)desc->map_size / size}};
    ul_filter_desc filter = {.module =
                                 unlost_engine_create_shader(engine, "blur", blur_wgsl, error),
                             .format = picture.format,
                             .slots = &slot,
                             .slot_count = 1,
                             .constants = constants,
                             .constant_count = UL_COUNT(constants)};
    if (!filter.module)
        return false;
    for (int i = 0; i < 2; i++) {
        filter.entry = i ? "blur_down" : "blur_across";
        shadow->blurs[i] = ul_filter_create(unlost_engine_device(engine), &filter);
    }
    wgpuShaderModuleRelease(filter.module);
    return true;
}

static bool create_maps(unlost_shadow *shadow, unlost_engine *engine, unlost_error *error)
{
    const unlost_shadow_desc *desc = &shadow->info.desc;
    ul_picture_desc picture = {.label = "shadow map",
                               .format = UL_DEPTH_FORMAT,
                               .usage = UL_DRAWN_AND_SAMPLED | WGPUTextureUsage_CopySrc |
                                        (desc->static_cache ? WGPUTextureUsage_CopyDst : 0),
                               .width = desc->map_size,
                               .height = desc->map_size,
                               .layers = desc->cascades,
                               .view = WGPUTextureViewDimension_2DArray};
    if (!ul_picture_create(engine, &picture, &shadow->map, error))
        return false;
    picture.label = "shadow cache";
    if (desc->static_cache && !ul_picture_create(engine, &picture, &shadow->cache, error))
        return false;
    shadow->info.texture = shadow->map.texture;
    shadow->info.view = shadow->map.view;
    return desc->type != UNLOST_SHADOW_ESM || create_blur(shadow, engine, error);
}

static void release_maps(unlost_shadow *shadow, unlost_engine *engine)
{
    for (int i = 0; i < 2; i++) {
        ul_filter_release(&shadow->blurs[i]);
        ul_picture_release(engine, &shadow->blurred[i]);
    }
    ul_picture_release(engine, &shadow->map);
    ul_picture_release(engine, &shadow->cache);
    shadow->info.texture = NULL;
    shadow->info.view = NULL;
    shadow->map_shape = shadow->cache_shape = 0;
}

void ul_shadow_shrink(unlost_shadow *shadow, uint32_t max_side)
{
    if (shadow->lent && shadow->info.desc.map_size <= max_side)
        return;
    /* A frame that waits for the device can be dropped only if it writes nothing that is kept. */
    static const unlost_retention_desc transient = {.retention = UNLOST_RETAIN_TRANSIENT};
    WGPUTexture textures[] = {shadow->map.texture, shadow->cache.texture,
                              shadow->blurred[0].texture, shadow->blurred[1].texture};
    for (size_t i = 0; i < UL_COUNT(textures); i++)
        if (textures[i])
            unlost_retain_texture(textures[i], &transient, NULL);
    release_maps(shadow, shadow->light->scene->engine);
}

bool ul_shadow_resize(unlost_shadow *shadow, uint32_t max_side, unlost_error *error)
{
    uint32_t size = shadow->asked_size;
    while (size > max_side)
        size /= 2;
    if (shadow->map.texture && size == shadow->info.desc.map_size)
        return true;
    unlost_engine *engine = shadow->light->scene->engine;
    release_maps(shadow, engine);
    shadow->info.desc.map_size = size;
    if (create_maps(shadow, engine, error))
        return true;
    release_maps(shadow, engine);
    return false;
}

unlost_shadow *unlost_shadow_create(unlost_node *light, const unlost_shadow_desc *desc,
                                    unlost_error *error)
{
    const unlost_shadow_desc settings = with_defaults(desc ? *desc : (unlost_shadow_desc){0});
    if (check(light, &settings, error) != UNLOST_OK)
        return NULL;
    if (light->scene->shadow_count >= UNLOST_MAX_SHADOWS) {
        unlost_fail(error, UNLOST_ERROR_OVER_LIMIT, "a scene has at most %d shadows",
                    UNLOST_MAX_SHADOWS);
        return NULL;
    }
    unlost_shadow *shadow = ul_allocate(1, sizeof *shadow, error);
    if (!shadow)
        return NULL;
    shadow->light = light;
    shadow->info = (unlost_shadow_info){.desc = settings, .enabled = true};
    light->shadow = light->scene->shadows[light->scene->shadow_count++] = shadow;
    light->destroy_shadow = unlost_shadow_destroy;

    unlost_engine *engine = light->scene->engine;
    shadow->asked_size = settings.map_size;
    shadow->info.sampler =
        ul_linear_sampler(unlost_engine_device(engine), WGPUCompareFunction_LessEqual);
    shadow->views = ul_scene_buffer(engine, "shadow views", WGPUBufferUsage_Uniform,
                                    (size_t)settings.cascades * UL_UNIFORM_STRIDE, NULL, error);
    /* On a weaker adapter, a size that any other would take is halved. A larger one must fit. */
    const uint32_t max_side =
        settings.map_size > USUAL_MAX_SIDE
            ? UINT32_MAX
            : unlost_get_capabilities(unlost_engine_device(engine)).limits.maxTextureDimension2D;
    if (!shadow->views || !ul_shadow_resize(shadow, max_side, error)) {
        unlost_shadow_destroy(shadow);
        return NULL;
    }
    return shadow;
}

void unlost_shadow_destroy(unlost_shadow *shadow)
{
    if (!shadow)
        return;
    unlost_scene *scene = shadow->light->scene;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < scene->shadow_count; i++)
        if (scene->shadows[i] != shadow)
            scene->shadows[kept++] = scene->shadows[i];
    scene->shadow_count = kept;
    shadow->light->shadow = NULL;

    release_maps(shadow, scene->engine);
    unlost_kind_release_buffer(scene->engine, shadow->views);
    UL_RELEASE(Sampler, shadow->info.sampler);
    ul_array_free(&shadow->receivers);
    free(shadow);
}

void unlost_shadow_set_enabled(unlost_shadow *shadow, bool enabled)
{
    shadow->info.enabled = enabled;
}

unlost_shadow_info unlost_shadow_get_info(const unlost_shadow *shadow)
{
    ((unlost_shadow *)shadow)->lent = true;
    return shadow->info;
}

unlost_status unlost_shadow_add_receiver(unlost_shadow *shadow, unlost_shadow_receiver *receiver,
                                         void *userdata, unlost_error *error)
{
    if (!receiver)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "the receiver is NULL");
    listener *added = ul_append(&shadow->receivers, 1, sizeof *added, error);
    if (!added)
        return UNLOST_ERROR_OUT_OF_MEMORY;
    shadow->lent = true;
    *added = (listener){receiver, userdata};
    shadow->map_shape = 0; /* So that it hears of the next frame. */
    return UNLOST_OK;
}

void unlost_shadow_remove_receiver(unlost_shadow *shadow, unlost_shadow_receiver *receiver,
                                   void *userdata)
{
    size_t kept = 0;
    UL_ARRAY_EACH (listener, each, &shadow->receivers)
        if (each->function != receiver || each->userdata != userdata)
            UL_ARRAY_AT(listener, &shadow->receivers, kept++) = *each;
    shadow->receivers.count = kept;
}

void ul_shadow_tell_receivers(unlost_shadow *shadow)
{
    if (!shadow->redrawn)
        return;
    UL_ARRAY_EACH (listener, each, &shadow->receivers)
        each->function(&shadow->info, each->userdata);
    shadow->redrawn = false;
}
