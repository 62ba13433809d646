#include "sprite/batch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static unlost_status check_sprites(const ul_batch *batch, size_t first,
                                   const unlost_sprite *sprites, size_t count, unlost_error *error)
{
    if (count && !sprites)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "sprites is NULL");
    const unlost_sprite_atlas *atlas = batch->atlas;
    for (size_t i = 0; i < count; i++) {
        const unlost_sprite *sprite = &sprites[i];
        if (sprite->clip > atlas->clips.count)
            return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                               "sprite %zu plays clip %u, but the atlas has %zu clips", first + i,
                               sprite->clip, atlas->clips.count);
        if (!sprite->clip && sprite->frame >= atlas->frames.count)
            return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                               "sprite %zu shows frame %u, but the atlas has %zu frames", first + i,
                               sprite->frame, atlas->frames.count);
        if (!isfinite(sprite->start + sprite->x + sprite->y + sprite->anchor_x + sprite->anchor_y +
                      sprite->scale_x + sprite->scale_y + sprite->rotation))
            return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                               "sprite %zu has a number that is not finite", first + i);
    }
    return UNLOST_OK;
}

static unlost_status check_range(const ul_batch *batch, size_t first, size_t count,
                                 unlost_error *error)
{
    if (first > batch->count || count > batch->count - first)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                           "%zu sprites from %zu on are asked for, but the layer has %zu", count,
                           first, batch->count);
    return UNLOST_OK;
}

static void mark_changed(ul_batch *batch, size_t first, size_t end)
{
    for (size_t i = first / UL_CHUNK_SPRITES; first < end && i * UL_CHUNK_SPRITES < end; i++)
        batch->chunks[i].changed = true;
}

/* The caller frees `*retired`, the old sprites, which the program may be adding again. */
static unlost_status grow(ul_batch *batch, size_t needed, unlost_sprite **retired,
                          unlost_error *error)
{
    size_t capacity = batch->capacity ? batch->capacity : 16;
    while (capacity < needed)
        capacity *= 2;
    const WGPUBufferDescriptor desc = {.label = UNLOST_STRING("sprites"),
                                       .usage = WGPUBufferUsage_Vertex | WGPUBufferUsage_CopyDst,
                                       .size = capacity * sizeof(ul_sprite_instance)};
    unlost_error why;
    WGPUBuffer buffer =
        unlost_kind_create_buffer(batch->engine, UNLOST_KIND_SPRITE, &desc, NULL, &why);
    if (!buffer)
        return unlost_fail(error, why.status, "%s", why.message);
    unlost_sprite *sprites = malloc(capacity * sizeof *sprites);
    ul_sprite_instance *instances = sprites ? realloc(batch->instances, desc.size) : NULL;
    if (!instances) {
        free(sprites);
        unlost_kind_release_buffer(batch->engine, buffer);
        return unlost_fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "out of memory for %zu sprites",
                           needed);
    }
    if (batch->count)
        memcpy(sprites, batch->sprites, batch->count * sizeof *sprites);
    unlost_kind_release_buffer(batch->engine, batch->buffer);
    *retired = batch->sprites;
    batch->sprites = sprites;
    batch->instances = instances;
    batch->buffer = buffer;
    batch->capacity = capacity;
    mark_changed(batch, 0, batch->count);
    return UNLOST_OK;
}

static void store(ul_batch *batch, size_t first, const unlost_sprite *sprites, size_t count)
{
    if (count)
        memmove(batch->sprites + first, sprites, count * sizeof *sprites);
    mark_changed(batch, first, first + count);
}

unlost_status ul_batch_add(ul_batch *batch, const unlost_sprite *sprites, size_t count,
                           unlost_error *error)
{
    if (count > UNLOST_MAX_SPRITES - batch->count)
        return unlost_fail(error, UNLOST_ERROR_OVER_LIMIT,
                           "a layer holds at most %d sprites; it has %zu, and %zu more are given",
                           UNLOST_MAX_SPRITES, batch->count, count);
    unlost_sprite *retired = NULL;
    unlost_status status = check_sprites(batch, batch->count, sprites, count, error);
    if (status == UNLOST_OK && batch->count + count > batch->capacity)
        status = grow(batch, batch->count + count, &retired, error);
    if (status == UNLOST_OK) {
        store(batch, batch->count, sprites, count);
        batch->count += count;
    }
    free(retired);
    return status;
}

unlost_status ul_batch_set(ul_batch *batch, size_t first, const unlost_sprite *sprites,
                           size_t count, unlost_error *error)
{
    unlost_status status = check_range(batch, first, count, error);
    if (status == UNLOST_OK)
        status = check_sprites(batch, first, sprites, count, error);
    if (status == UNLOST_OK)
        store(batch, first, sprites, count);
    return status;
}

unlost_status ul_batch_remove(ul_batch *batch, size_t first, size_t count, unlost_error *error)
{
    const unlost_status status = check_range(batch, first, count, error);
    if (status == UNLOST_OK && count) {
        batch->count -= count;
        store(batch, first, batch->sprites + first + count, batch->count - first);
    }
    return status;
}

static ul_sprite_instance instance_of(const unlost_sprite *sprite, uint32_t index,
                                      const unlost_sprite_frame *frame)
{
    if (sprite->hidden)
        return (ul_sprite_instance){0};
    const float scale_x = sprite->scale_x != 0 ? sprite->scale_x : 1;
    const float scale_y = sprite->scale_y != 0 ? sprite->scale_y : 1;
    return (ul_sprite_instance){
        .x = sprite->x,
        .y = sprite->y,
        .rotation = sprite->rotation,
        .left = ((float)frame->left - sprite->anchor_x * (float)frame->full_width) * scale_x,
        .top = ((float)frame->top - sprite->anchor_y * (float)frame->full_height) * scale_y,
        .width = (float)(frame->rotated ? frame->height : frame->width) * scale_x,
        .height = (float)(frame->rotated ? frame->width : frame->height) * scale_y,
        .region = {(uint16_t)frame->x, (uint16_t)frame->y, (uint16_t)frame->width,
                   (uint16_t)frame->height},
        .color = sprite->color ? sprite->color : 0xffffffff,
        .frame = index | (frame->rotated ? UL_ROTATED_FRAME : 0),
    };
}

/* Returns whether any of the chunk's instances has changed. */
static bool refresh(ul_batch *batch, size_t chunk, double time)
{
    const bool all = batch->chunks[chunk].changed;
    if (!all && !batch->chunks[chunk].animated)
        return false;
    bool changed = all, animated = false;
    const size_t first = chunk * UL_CHUNK_SPRITES;
    for (size_t i = first; i < batch->count && i < first + UL_CHUNK_SPRITES; i++) {
        const unlost_sprite *sprite = &batch->sprites[i];
        const bool plays = sprite->clip && !sprite->hidden;
        const uint32_t frame = ul_frame_at(batch->atlas, sprite, time);
        animated |= plays;
        if (all || (plays && frame != (batch->instances[i].frame & ~UL_ROTATED_FRAME))) {
            batch->instances[i] = instance_of(
                sprite, frame, &UL_ARRAY_AT(unlost_sprite_frame, &batch->atlas->frames, frame));
            changed = true;
        }
    }
    batch->chunks[chunk].changed = false;
    batch->chunks[chunk].animated = animated;
    return changed;
}

void ul_batch_upload(ul_batch *batch, double time)
{
    const size_t chunks = (batch->count + UL_CHUNK_SPRITES - 1) / UL_CHUNK_SPRITES;
    for (size_t chunk = 0; chunk < chunks; chunk++) {
        const size_t first = chunk * UL_CHUNK_SPRITES;
        while (chunk < chunks && refresh(batch, chunk, time))
            chunk++;
        const size_t end = chunk < chunks ? chunk * UL_CHUNK_SPRITES : batch->count;
        if (end > first)
            wgpuQueueWriteBuffer(unlost_engine_queue(batch->engine), batch->buffer,
                                 first * sizeof *batch->instances, batch->instances + first,
                                 (end - first) * sizeof *batch->instances);
    }
}

void ul_batch_free(ul_batch *batch)
{
    unlost_kind_release_buffer(batch->engine, batch->buffer);
    free(batch->instances);
    free(batch->sprites);
}
