#include <stdlib.h>

#include "engine/state.h"
#include "engine/window.h"

static unlost_status size_offscreen(unlost_surface *surface, uint32_t width, uint32_t height,
                                    unlost_error *error)
{
    unlost_engine *engine = surface->info.engine;
    ul_catch_begin(engine);
    WGPUTexture fresh = wgpuDeviceCreateTexture(
        engine->device, &(WGPUTextureDescriptor){
                            .label = UNLOST_STRING("offscreen surface"),
                            .usage = WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc,
                            .dimension = WGPUTextureDimension_2D,
                            .size = {width, height, 1},
                            .format = surface->info.format,
                            .mipLevelCount = 1,
                            .sampleCount = 1,
                        });
    unlost_status status = ul_catch_end(engine, "surface", UNLOST_ERROR_UNSUPPORTED, error);
    if (status == UNLOST_OK)
        status = unlost_retain_texture(
            fresh, &(unlost_retention_desc){.retention = UNLOST_RETAIN_TRANSIENT}, error);
    if (status != UNLOST_OK) {
        wgpuTextureRelease(fresh);
        return status;
    }
    if (surface->texture)
        wgpuTextureRelease(surface->texture);
    surface->texture = fresh;
    surface->info.width = width;
    surface->info.height = height;
    surface->epoch = 0;
    engine->redraw = true;
    return UNLOST_OK;
}

unlost_surface *unlost_surface_create(unlost_engine *engine, const unlost_surface_desc *desc,
                                      unlost_error *error)
{
    unlost_surface_desc wanted = desc ? *desc : (unlost_surface_desc){0};
    wanted.width = wanted.width ? wanted.width : 1280;
    wanted.height = wanted.height ? wanted.height : 720;
    if (wanted.clear.r == 0 && wanted.clear.g == 0 && wanted.clear.b == 0 && wanted.clear.a == 0)
        wanted.clear.a = 1;
    if (ul_check_extent(engine, "surface", wanted.width, wanted.height, error) != UNLOST_OK)
        return NULL;
    /* A window's format depends on the adapter. */
    if (wanted.window && !ul_device_is_here(engine) &&
        ul_engine_await_device(engine, error) != UNLOST_OK)
        return NULL;

    unlost_surface *surface = malloc(sizeof *surface);
    if (!surface) {
        ul_fail_for_memory(error);
        return NULL;
    }
    *surface = (unlost_surface){
        .info = {.engine = engine,
                 .format = WGPUTextureFormat_RGBA8Unorm,
                 .window = wanted.window,
                 .scale = 1},
        .desc = wanted,
    };
    if ((wanted.window
             ? ul_window_open(surface, error)
             : size_offscreen(surface, wanted.width, wanted.height, error)) != UNLOST_OK) {
        free(surface);
        return NULL;
    }
    surface->desc.title = NULL;
    TAILQ_INSERT_TAIL(&engine->surfaces, surface, link);
    engine->redraw = true;
    return surface;
}

void unlost_surface_destroy(unlost_surface *surface)
{
    if (!surface)
        return;
    unlost_engine *engine = surface->info.engine;
    unlost_context *context;
    TAILQ_FOREACH (context, &engine->contexts, link) {
        if (context->desc.surface == surface) {
            context->registered = false;
            context->orphaned = true;
            context->desc.surface = NULL;
        }
    }
    if (surface->window)
        ul_window_close(surface);
    else
        wgpuTextureRelease(surface->texture);
    TAILQ_REMOVE(&engine->surfaces, surface, link);
    free(surface);
}

unlost_surface_info unlost_surface_get_info(const unlost_surface *surface)
{
    return surface->info;
}

unlost_status unlost_surface_resize(unlost_surface *surface, uint32_t width, uint32_t height,
                                    unlost_error *error)
{
    const unlost_status status =
        ul_check_extent(surface->info.engine, "surface", width, height, error);
    if (status != UNLOST_OK)
        return status;
    if (!surface->window)
        return size_offscreen(surface, width, height, error);
    ul_window_resize(surface, width, height);
    return UNLOST_OK;
}

void unlost_surface_set_title(unlost_surface *surface, const char *title)
{
    if (surface->window)
        ul_window_set_title(surface, title);
}

bool unlost_surface_send_input(unlost_surface *surface, const unlost_input *input)
{
    unlost_engine *engine = surface->info.engine;
    ul_callbacks_enter(engine);
    bool used = surface->desc.input && surface->desc.input(input, surface->desc.userdata);
    const unlost_context *context;
    TAILQ_FOREACH_REVERSE (context, &engine->contexts, ul_contexts, link) {
        if (!used && context->registered && context->desc.surface == surface && context->desc.input)
            used = context->desc.input(input, context->desc.userdata);
    }
    ul_callbacks_leave(engine);
    if (used)
        unlost_engine_request_frame(engine);
    return used;
}

unlost_status unlost_surface_read(unlost_surface *surface, unlost_image *image, unlost_error *error)
{
    *image = (unlost_image){0};
    if (surface->window)
        return unlost_fail(error, UNLOST_ERROR_UNSUPPORTED,
                           "a window cannot be read; use an offscreen surface");
    return ul_read_back(surface->info.engine, surface->texture, surface, image, error);
}

unlost_status unlost_surface_write_png(unlost_surface *surface, const char *path,
                                       unlost_error *error)
{
    unlost_image image;
    unlost_status status = unlost_surface_read(surface, &image, error);
    if (status == UNLOST_OK)
        status = unlost_image_write_png(&image, path, error);
    unlost_image_free(&image);
    return status;
}
