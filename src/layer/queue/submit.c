#include "layer/queue/submit.h"

#include "common/clock.h"
#include "layer/checkpoint/ahead.h"
#include "layer/checkpoint/checkpoint.h"
#include "layer/checkpoint/scheduler.h"
#include "layer/device/twin.h"
#include "layer/journal/uploads.h"
#include "layer/queue/fetch.h"
#include "layer/queue/proofs.h"
#include "layer/queue/requests.h"
#include "layer/resources/early_copy.h"
#include "layer/support/numbers.h"

#include <stdlib.h>

enum {
    SMALLEST_WINDOW = 4,
    FIRST_WINDOW = 16,
    SHORTEST_QUEUE_MS = 100
};

static bool refuse(const ul_object *object, const char *fault)
{
    WGPUStringView label = ul_object_label(object);
    ul_raise(WGPUErrorType_Validation, "The %s '%.*s' %s", object->class->name,
             UL_PRINT_TEXT(label), fault);
    return false;
}

static bool check_owner(const ul_device *device, const ul_object *object)
{
    if (ul_object_belongs(object, device))
        return true;
    ul_raise(WGPUErrorType_Validation,
             "The queue was given an invalid object, or one of another device");
    return false;
}

static bool took_effect(ul_device *device)
{
    return !ul_trap_sprung() && !ul_device_is_troubled(device);
}

/* Our own memory is never indexed on the backend's word alone. */
static bool write_took_effect(const ul_object *target, bool valid)
{
    if (!ul_trap_sprung() && !valid)
        ul_device_distrust(target->device);
    return took_effect(target->device);
}

/* The backend would abort on these faults, or not see them, since its buffers are never mapped. */
static bool check_commands(ul_device *device, const ul_finished *commands)
{
    if (!check_owner(device, &commands->base))
        return false;
    if (commands->base.rejected)
        return refuse(&commands->base, "is invalid");
    if (!commands->recording)
        return refuse(&commands->base, "has been submitted before");
    bool bound_too = commands->destructions != ul_resources_of(device)->destructions ||
                     ul_objects_of(device)->mapped_at_creation || ul_maps_bindable_buffers(device);
    UL_ARRAY_EACH (ul_step, step, &commands->recording->steps) {
        UL_SOME_USES (use, commands->recording, step, bound_too) {
            const ul_object *object = &use->resource->base;
            if (!ul_use_is_inside(use)) {
                ul_device_distrust(device);
                return false;
            }
            if (use->resource->destroyed)
                return refuse(object, "has been destroyed");
            if (object->class == &ul_buffer_class.base &&
                ul_as_buffer(object)->map_state != WGPUBufferMapState_Unmapped)
                return refuse(object, "is still mapped");
        }
    }
    return true;
}

static bool gather_twins(ul_device *device, size_t count, ul_finished *const *commands,
                         WGPUCommandBuffer *twins)
{
    for (size_t i = 0; i < count; i++) {
        if (!check_commands(device, commands[i]) || !ul_object_make_current(&commands[i]->base))
            return false;
        twins[i] = commands[i]->base.twin;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (twins[earlier] == twins[i])
                return refuse(&commands[i]->base, "is submitted twice");
    }
    return true;
}

/* Work of ours that has been waiting for the queue goes in ahead of the program's. */
static void send_own_work(ul_device *device)
{
    ul_timeline *timeline = &device->timeline;
    ul_requests_complete(device, false);
    timeline->about_to_submit = true;
    ul_prove_before_submit(device);
    ul_requests_deliver(device);
    if (ul_checkpoints_of(device)->wants_to_send)
        ul_upkeep(device);
    timeline->about_to_submit = false;
}

bool ul_queue_submit(ul_device *device, size_t count, ul_finished *const *commands, bool again)
{
    send_own_work(device);
    WGPUCommandBuffer few[16];
    WGPUCommandBuffer *twins =
        count + 2 <= UL_COUNT(few)
            ? few
            : (WGPUCommandBuffer *)calloc(count + 2, sizeof(WGPUCommandBuffer));
    bool gathered =
        twins && !ul_device_is_troubled(device) && gather_twins(device, count, commands, twins);
    ul_rides rides;
    ul_rides_begin(&rides, device, gathered ? count : 0, commands);
    WGPUCommandBuffer checkpoint = gathered ? ul_checkpoint_ahead(device, count, commands) : NULL;
    if (gathered) {
        size_t all = count;
        if (rides.behind)
            twins[all++] = rides.behind;
        if (checkpoint)
            twins[all++] = checkpoint;
        ul_timeline_submit(device, all, twins, again);
    } else if (!twins) {
        ul_device_fail_for_memory(device);
    }
    bool submitted = took_effect(device);
    uint64_t serial = submitted ? ul_timeline_advance(device) : 0;
    ul_rides_end(&rides, submitted);
    if (twins != few)
        free((void *)twins);
    if (submitted) {
        ul_journal_add_uploads(device, serial, count, commands);
        ul_journal_add_submission(device, serial, count, commands);
    }
    if (checkpoint) {
        ul_gpu.CommandBufferRelease(checkpoint);
        ul_checkpoint_note_submission(device, submitted);
    }
    return submitted;
}

static bool fits(const ul_buffer *buffer, uint64_t offset, size_t size)
{
    ul_box box = ul_byte_range(offset, size);
    return !buffer->resource.base.rejected && !buffer->resource.destroyed && offset % 4 == 0 &&
           size % 4 == 0 && ul_box_is_inside(&buffer->resource, &box);
}

static bool is_writable(const ul_buffer *buffer)
{
    return buffer->usage & WGPUBufferUsage_CopyDst &&
           buffer->map_state == WGPUBufferMapState_Unmapped;
}

bool ul_queue_write_is_sure(const ul_buffer *buffer, uint64_t offset, size_t size)
{
    return !buffer->resource.base.check && is_writable(buffer) && fits(buffer, offset, size);
}

void ul_queue_throttle(ul_device *device)
{
    ul_timeline *timeline = &device->timeline;
    uint64_t window = ul_queue_of(device)->window ? ul_queue_of(device)->window : FIRST_WINDOW;
    if (!UL_MAY_BLOCK || timeline->submitted - timeline->completed < window)
        return;
    uint64_t start = ul_now();
    ul_wait_for_gpu(device, ul_timeline_index_of(timeline, timeline->submitted - window / 2));

    /* A checkpoint goes in at the end of the queue, so the queue must be shorter than the interval.
     */
    uint64_t waited = ul_now() - start;
    uint64_t interval = ul_max(device->settings.checkpoint_ms, SHORTEST_QUEUE_MS) * UL_MILLISECOND;
    if (waited > interval / 4)
        window = ul_max(window / 2, SMALLEST_WINDOW);
    else if (waited < interval / 16)
        window = ul_min(window * 2, UL_MOST_IN_FLIGHT);
    ul_queue_of(device)->window = window;
}

bool ul_queue_store(ul_buffer *buffer, uint64_t offset, const void *data, size_t size,
                    ul_blob **spare)
{
    ul_object *object = &buffer->resource.base;
    if (!ul_object_make_current(object))
        return false;
    ul_resource *resource = &buffer->resource;
    ul_box box = ul_byte_range(offset, size);
    ul_box_bytes bytes = {.memory = data, .row_pitch = size, .spare = spare};
    bool valid = !size || fits(buffer, offset, size);
    ul_early_copy copy = {0};
    if (valid)
        ul_early_copy_begin(&copy, resource, &box, &bytes, ul_resource_may_be_mentioned(resource));
    ul_write_twin(object->device, object->twin, &buffer->write_batch, valid, offset, data, size);
    ul_early_copy_end(&copy, &bytes);
    bool written = write_took_effect(object, valid);
    if (written && size && !buffer->pending_map)
        ul_forget_host_copy(buffer);
    if (written && size) {
        buffer->fresh_bytes = ul_min(buffer->fresh_bytes + size, buffer->size);
        ul_journal_add_write(resource, &box, &bytes);
    }
    ul_blob_free(copy.blob);
    return written;
}

bool ul_queue_write_buffer(ul_device *device, ul_buffer *buffer, uint64_t offset, const void *data,
                           size_t size)
{
    if (!check_owner(device, &buffer->resource.base) ||
        !ul_object_make_current(&buffer->resource.base))
        return false;
    if (!is_writable(buffer)) {
        WGPUBuffer decoy = ul_buffer_make_likeness(buffer);
        ul_gpu.QueueWriteBuffer(device->gpu.queue, decoy, offset, data, size);
        ul_gpu.BufferRelease(decoy);
        bool may_pass =
            !ul_quirk.errors_come_late && (!size || buffer->usage & WGPUBufferUsage_CopyDst);
        if (!write_took_effect(&buffer->resource.base, may_pass))
            return false;
        /* The map still gets the bytes from before. */
        if (ul_quirk.writes_pass_pending_maps && !ul_device_is_restoring(device))
            ul_fetch_for_maps(device);
        if (ul_pending_map(buffer))
            ul_pending_map(buffer)->overtaken = true;
    }
    return ul_queue_store(buffer, offset, data, size, NULL);
}

static bool lies_within(const ul_box_bytes *bytes, ul_shape shape, uint64_t offset, size_t size)
{
    uint64_t images;
    return offset <= size &&
           !__builtin_mul_overflow(shape.depth - 1, bytes->image_pitch, &images) &&
           images <= size - offset &&
           (shape.rows - 1) * bytes->row_pitch + shape.row_bytes <= size - offset - images;
}

/* The rest of WebGPU's rules for a write, for where the backend's error would come too late. */
static bool is_well_formed(const WGPUTexelCopyTextureInfo *place, const WGPUExtent3D *extent,
                           const WGPUTexelCopyBufferLayout *layout, const ul_box *box)
{
    const ul_resource *texture = ul_as_resource(place->texture);
    const ul_format *format = &texture->format;
    ul_texel_kind kind = format->planes[box->plane].kind;
    ul_shape cell = ul_cell_shape(texture, box->plane, box->mip);
    ul_shape shape = box->shape;
    bool one_plane = ul_format_planes(format, place->aspect) == 1U << box->plane;
    bool whole_blocks =
        place->origin.x % format->block_width == 0 && extent->width % format->block_width == 0 &&
        place->origin.y % format->block_height == 0 && extent->height % format->block_height == 0;
    bool whole_image = shape.row_bytes == cell.row_bytes && shape.rows == cell.rows;
    bool writable = kind == UL_TEXEL_DEPTH ? whole_image && format->planes[box->plane].copy_in
                                           : whole_image || kind != UL_TEXEL_STENCIL;
    bool rows = layout->bytesPerRow == WGPU_COPY_STRIDE_UNDEFINED
                    ? shape.rows == 1 && shape.depth == 1
                    : layout->bytesPerRow >= shape.row_bytes;
    bool images = layout->rowsPerImage == WGPU_COPY_STRIDE_UNDEFINED
                      ? shape.depth == 1
                      : layout->rowsPerImage >= shape.rows;
    return one_plane && whole_blocks && writable && rows && images;
}

/* For a rule that we do not know of. The bytes may already have replaced saved ones. */
static void regret_write(ul_device *device, void *texture, const char *message)
{
    if (!((ul_object *)texture)->rejected)
        ul_device_unprotect(device, "a write that it had kept was rejected (%s)", message);
}

bool ul_queue_write_texture(ul_device *device, const WGPUTexelCopyTextureInfo *place,
                            const void *data, size_t size, const WGPUTexelCopyBufferLayout *layout,
                            const WGPUExtent3D *extent)
{
    ul_texture *texture = ul_as_texture(place->texture);
    ul_object *object = &texture->resource.base;
    if (!check_owner(device, object) || !ul_object_make_current(object))
        return false;

    WGPUTexelCopyTextureInfo translated = *place;
    if (!(texture->info.usage & WGPUTextureUsage_CopyDst) && !object->rejected &&
        !texture->resource.destroyed) {
        translated.texture = ul_texture_make_decoy(object, NULL);
        ul_gpu.QueueWriteTexture(device->gpu.queue, &translated, data, size, layout, extent);
        ul_gpu.TextureRelease(translated.texture);
        return took_effect(device);
    }
    translated.texture = object->twin;
    ul_box box;
    if (!ul_texture_box(place, extent, &box)) {
        ul_gpu.QueueWriteTexture(device->gpu.queue, &translated, data, size, layout, extent);
        return took_effect(device);
    }

    ul_resource *resource = &texture->resource;
    ul_box_bytes bytes = ul_laid_out_bytes(NULL, layout, box.shape);
    bool valid = !resource->destroyed && resource->samples == 1 &&
                 ul_box_is_inside(resource, &box) &&
                 lies_within(&bytes, box.shape, layout->offset, size) &&
                 (!ul_quirk.errors_come_late || is_well_formed(place, extent, layout, &box));
    ul_early_copy copy = {0};
    if (valid) {
        bytes.memory = (const unsigned char *)data + layout->offset;
        ul_early_copy_begin(&copy, resource, &box, &bytes, ul_resource_may_be_mentioned(resource));
    }
    ul_gpu.QueueWriteTexture(device->gpu.queue, &translated, data, size, layout, extent);
    ul_early_copy_end(&copy, &bytes);
    bool written = write_took_effect(object, valid);
    if (written && ul_quirk.errors_come_late)
        ul_check_attach(device->late_errors.of_the_call, NULL, object, regret_write);
    if (written)
        ul_journal_add_write(resource, &box, &bytes);
    ul_blob_free(copy.blob);
    return written;
}
