#include "map/draw/last_frame.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/clock.h"

enum {
    READ_INTERVAL_MS = 100,
    ROW_ALIGNMENT = 256
};

typedef enum read_state {
    READING,
    READ,
    FAILED,
    ABANDONED /* Its callback frees it. */
} read_state;

typedef struct ul_frame_read {
    _Atomic read_state state;
    WGPUBuffer buffer;
    ul_frame_facts facts;
    uint32_t width, height, row_bytes;
} frame_read;

static void on_mapped(WGPUMapAsyncStatus status, WGPUStringView message, void *first, void *second)
{
    (void)message;
    (void)second;
    frame_read *read = first;
    const read_state state = status == WGPUMapAsyncStatus_Success ? READ : FAILED;
    if (atomic_exchange(&read->state, state) == ABANDONED)
        free(read);
}

static void end_read(ul_last_frame *last, unlost_engine *engine)
{
    frame_read *read = last->read;
    if (!read)
        return;
    last->read = NULL;
    unlost_kind_release_buffer(engine, read->buffer);
    if (atomic_exchange(&read->state, ABANDONED) != READING)
        free(read);
}

static void start_read(ul_last_frame *last, const ul_canvas *canvas)
{
    const uint32_t row_bytes = ((canvas->width * 4) + ROW_ALIGNMENT - 1) & -ROW_ALIGNMENT;
    const WGPUBufferDescriptor desc = {.label = UNLOST_STRING("map's last frame"),
                                       .usage = WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst,
                                       .size = (uint64_t)row_bytes * canvas->height};
    WGPUBuffer buffer = unlost_kind_create_buffer(
        canvas->engine, UNLOST_KIND_MAP, &desc,
        &(unlost_retention_desc){.retention = UNLOST_RETAIN_TRANSIENT}, NULL);
    if (!buffer || !(last->read = malloc(sizeof *last->read))) {
        unlost_kind_release_buffer(canvas->engine, buffer);
        return;
    }
    *last->read =
        (frame_read){READING, buffer, last->painted, canvas->width, canvas->height, row_bytes};

    WGPUCommandEncoder encoder =
        wgpuDeviceCreateCommandEncoder(unlost_engine_device(canvas->engine), NULL);
    wgpuCommandEncoderCopyTextureToBuffer(
        encoder,
        &(WGPUTexelCopyTextureInfo){.texture = canvas->picture.texture,
                                    .aspect = WGPUTextureAspect_All},
        &(WGPUTexelCopyBufferInfo){
            .layout = {.bytesPerRow = row_bytes, .rowsPerImage = canvas->height}, .buffer = buffer},
        &(WGPUExtent3D){canvas->width, canvas->height, 1});
    WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, NULL);
    wgpuQueueSubmit(unlost_engine_queue(canvas->engine), 1, &commands);
    wgpuCommandBufferRelease(commands);
    wgpuCommandEncoderRelease(encoder);
    wgpuBufferMapAsync(buffer, WGPUMapMode_Read, 0, desc.size,
                       (WGPUBufferMapCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                                   .callback = on_mapped,
                                                   .userdata1 = last->read});
}

static void keep(ul_last_frame *last, const frame_read *read)
{
    const size_t row = (size_t)read->width * 4;
    const uint8_t *rows =
        wgpuBufferGetConstMappedRange(read->buffer, 0, (size_t)read->row_bytes * read->height);
    uint8_t *pixels = rows ? malloc(row * read->height) : NULL;
    ul_content *content =
        pixels ? ul_content_create((unlost_bytes){pixels, row * read->height}) : NULL;
    if (!content)
        return;
    for (size_t y = 0; y < read->height; y++)
        memcpy(content->bytes.data + (y * row), rows + (y * read->row_bytes), row);
    ul_decoded_clear(&last->copy);
    last->copy = (ul_decoded){content, {.width = read->width, .height = read->height}};
    last->kept = read->facts;
}

bool ul_last_frame_pump(ul_last_frame *last, const ul_canvas *canvas)
{
    const read_state state = last->read ? atomic_load(&last->read->state) : READING;
    if (state == READ)
        keep(last, last->read);
    if (state != READING)
        end_read(last, canvas->engine);

    last->outdated &= canvas->painted;
    if (last->outdated && !last->read && ul_now_ms() >= last->not_before_ms &&
        unlost_get_state(unlost_engine_device(canvas->engine)) == UNLOST_RUNNING) {
        last->outdated = false;
        last->not_before_ms = ul_now_ms() + READ_INTERVAL_MS;
        start_read(last, canvas);
    }
    return last->outdated || last->read;
}

/* Says whether any cell needed it. */
static bool cover_gaps(const ul_last_frame *last, ul_canvas *canvas, const ul_plan *plan,
                       const ul_camera *camera)
{
    /* The camera may have wrapped around the world since. */
    ul_rect extent = last->shown_facts.extent;
    const double worlds = round(camera->x - ((extent.left + extent.right) / 2));
    extent.left += worlds;
    extent.right += worlds;
    const ul_rect place = ul_camera_project(camera, extent);

    bool needed = false;
    UL_ARRAY_EACH (const ul_cell, cell, &plan->cells) {
        if (!cell->incomplete)
            continue;
        needed = true;
        const ul_rect gap = ul_camera_project(camera, ul_rect_of_tile(cell->id, cell->copy));
        ul_canvas_add(canvas, (ul_stroke){.brush = UL_BRUSH_REPLACE,
                                          .tile = &last->shown,
                                          .place = place,
                                          .clip = ul_rect_intersect(gap, place),
                                          .color = {1, 1, 1, 1}});
    }
    return needed;
}

void ul_last_frame_add_strokes(ul_last_frame *last, ul_canvas *canvas, const ul_plan *plan,
                               const ul_layer_stack *stack, const ul_camera *camera)
{
    last->painted = (ul_frame_facts){ul_camera_extent(camera), stack->version};
    last->outdated = true;
    if (!last->showing)
        return;
    if (!last->shown.texture) {
        unlost_error why; /* Without it the places are only empty for a while. */
        ul_gpu_tile_create(&last->shown, canvas->engine, canvas->pipelines.image_layout,
                           &last->copy, true, &why);
        last->shown_facts = last->kept;
    }
    last->showing = last->shown.texture && last->shown_facts.layers_version == stack->version &&
                    plan->cells.count > 0 && cover_gaps(last, canvas, plan, camera);
    if (!last->showing)
        ul_gpu_tile_release(&last->shown, canvas->engine);
}

void ul_last_frame_show(ul_last_frame *last, unlost_engine *engine)
{
    end_read(last, engine);
    ul_gpu_tile_release(&last->shown, engine);
    last->showing = last->copy.content != NULL;
}

void ul_last_frame_close(ul_last_frame *last, unlost_engine *engine)
{
    end_read(last, engine);
    ul_gpu_tile_release(&last->shown, engine);
    ul_decoded_clear(&last->copy);
}
