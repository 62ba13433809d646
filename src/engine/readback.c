/* Reads a texture to the host. A read that a loss overtakes is made again. */
#include <SDL3/SDL_timer.h>
#include <stdlib.h>
#include <string.h>

#include "engine/state.h"

enum {
    ROW_ALIGNMENT = 256,
    MOST_BAND_BYTES = 64 << 20, /* Well under any device's largest buffer. */
    MOST_ATTEMPTS = 16
};

/* Some rows of the texture. */
typedef struct band {
    WGPUTexture texture;
    WGPUBuffer staging;
    uint32_t width, first_row, rows, stride;
    atomic_int outcome; /* Zero, then a WGPUMapAsyncStatus. */
} band;

static void record_copy(WGPUCommandEncoder encoder, void *userdata)
{
    const band *part = userdata;
    wgpuCommandEncoderCopyTextureToBuffer(
        encoder,
        &(WGPUTexelCopyTextureInfo){
            .texture = part->texture, .origin.y = part->first_row, .aspect = WGPUTextureAspect_All},
        &(WGPUTexelCopyBufferInfo){.layout = {0, part->stride, part->rows},
                                   .buffer = part->staging},
        &(WGPUExtent3D){part->width, part->rows, 1});
}

static void submit_copy(unlost_engine *engine, band *part)
{
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(engine->device, NULL);
    record_copy(encoder, part);
    ul_submit_labelled(engine, encoder, "readback");
}

static void on_mapped(WGPUMapAsyncStatus status, WGPUStringView message, void *userdata,
                      void *unused)
{
    (void)message, (void)unused;
    ((band *)userdata)->outcome = (int)status;
}

/* A blocking poll would stop the downloads that a rebuilder may be waiting for. */
static bool map(unlost_engine *engine, band *part, size_t size)
{
    part->outcome = 0;
    wgpuBufferMapAsync(part->staging, WGPUMapMode_Read, 0, size,
                       (WGPUBufferMapCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                                   .callback = on_mapped,
                                                   .userdata1 = part});
    for (ul_engine_service(engine); !part->outcome; ul_engine_service(engine))
        SDL_DelayNS(SDL_US_TO_NS(200));
    return part->outcome == WGPUMapAsyncStatus_Success;
}

static bool try_band(unlost_engine *engine, unlost_surface *surface, band *part, uint8_t *pixels)
{
    const uint64_t epoch = engine->epoch;
    const size_t size = (size_t)part->stride * part->rows;
    part->staging = wgpuDeviceCreateBuffer(
        engine->device,
        &(WGPUBufferDescriptor){.label = UNLOST_STRING("readback"),
                                .usage = WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst,
                                .size = size});
    unlost_retain_buffer(part->staging,
                         &(unlost_retention_desc){.retention = UNLOST_RETAIN_TRANSIENT}, NULL);
    bool done = true;
    if (surface && surface->epoch != epoch)
        done = ul_frame_run(engine, &(ul_frame_plan){.epilogue = record_copy, .userdata = part});
    else
        submit_copy(engine, part);

    done = done && map(engine, part, size) && engine->epoch == epoch;
    const uint8_t *mapped = done ? wgpuBufferGetConstMappedRange(part->staging, 0, size) : NULL;
    const size_t row_bytes = (size_t)part->width * 4;
    for (size_t row = 0; mapped && row < part->rows; row++)
        memcpy(pixels + (part->first_row + row) * row_bytes, mapped + row * part->stride,
               row_bytes);
    wgpuBufferRelease(part->staging);
    return mapped != NULL;
}

static unlost_status read_bands(unlost_engine *engine, WGPUTexture texture, unlost_surface *surface,
                                const unlost_image *image, unlost_error *error)
{
    const uint32_t stride = (image->width * 4 + ROW_ALIGNMENT - 1) / ROW_ALIGNMENT * ROW_ALIGNMENT;
    band part = {.texture = texture, .width = image->width, .stride = stride};
    for (int failures = 0; part.first_row < image->height;) {
        const unlost_status status = ul_engine_await_device(engine, error);
        if (status != UNLOST_OK)
            return status;
        if (surface && surface->texture != texture)
            return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                               "the surface was resized while it was being read");
        if (failures == MOST_ATTEMPTS)
            return unlost_fail(error, UNLOST_ERROR_DEVICE_LOST,
                               "a read from the GPU was cut short %d times", failures);
        part.rows = SDL_min(image->height - part.first_row, MOST_BAND_BYTES / stride);
        if (try_band(engine, surface, &part, image->pixels))
            part.first_row += part.rows;
        else
            failures++;
    }
    return UNLOST_OK;
}

unlost_status ul_read_back(unlost_engine *engine, WGPUTexture texture, unlost_surface *surface,
                           unlost_image *image, unlost_error *error)
{
    *image = (unlost_image){wgpuTextureGetWidth(texture), wgpuTextureGetHeight(texture), NULL};
    image->pixels = malloc((size_t)image->width * image->height * 4);
    /* Callbacks run meanwhile, and may release it. */
    wgpuTextureAddRef(texture);
    const unlost_status status = image->pixels ? read_bands(engine, texture, surface, image, error)
                                               : ul_fail_for_memory(error);
    wgpuTextureRelease(texture);
    if (status != UNLOST_OK)
        unlost_image_free(image);
    return status;
}
