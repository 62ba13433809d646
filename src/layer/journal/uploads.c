#include "layer/journal/uploads.h"

#include "generated/commands.h"
#include "layer/journal/marks.h"

/* What the buffer holds in that range now. NULL unless the host has it in memory, in one piece. */
static const unsigned char *known_bytes(const ul_resource *buffer, const ul_box *range)
{
    const ul_history *history = buffer->history;
    const ul_entry *write = history->last_write;
    const ul_blob *blob = write ? write->data : buffer->cells[0].saved;
    uint64_t start = write ? write->box.x : 0;
    bool outdated = !write && (history->some_marks & (UL_GPU_WRITTEN | UL_HOST_WRITTEN) ||
                               history->being_saved);
    if (outdated || !blob || !blob->bytes || range->x < start ||
        range->x - start + range->shape.row_bytes > blob->size)
        return NULL;
    return blob->bytes + (range->x - start);
}

/* Saved contents are copied if they change while shared, which must not happen for each few bytes
 * that are written. */
static ul_blob *blob_to_share(const ul_resource *buffer)
{
    if (buffer->history->last_write)
        return buffer->history->last_write->data;
    return buffer->cells[0].record == UL_SAVED_AS_WRITTEN ? buffer->cells[0].saved : NULL;
}

/* One that replaces whole cells is left alone: it may well be pruned before it costs anything. */
static bool suits(const ul_use *to)
{
    const ul_resource *target = to->resource;
    return to->box && !(to->access & UL_OVERWRITES) && target->divisible && !target->readable &&
           !target->source && ul_resource_is_kept(target) && ul_shape_bytes(to->box->shape) &&
           ul_box_is_inside(target, to->box);
}

static bool add_upload(const ul_step *step, const ul_use *from, const ul_use *to)
{
    ul_buffer *source = ul_as_buffer(from->resource);
    /* Each byte only once, or a program that resets its state from a buffer would pay every time.
     */
    if (!suits(to) || !ul_resource_is_kept(from->resource) ||
        source->fresh_bytes < ul_shape_bytes(to->box->shape))
        return false;
    ul_box_bytes bytes =
        ul_packed_bytes(NULL, known_bytes(from->resource, from->box), to->box->shape);
    if (!bytes.memory)
        return false;
    if (step->first->op == UL_OP_CommandEncoderCopyBufferToTexture) {
        const ul_CommandEncoderCopyBufferToTexture *copy = (const void *)step->first;
        bytes = ul_laid_out_bytes(bytes.memory, &copy->source->layout, to->box->shape);
    }
    if (ul_shape_bytes(to->box->shape) > UL_SMALL_ENTRY &&
        ul_box_bytes_are_packed(&bytes, to->box->shape))
        bytes.shared = blob_to_share(from->resource);
    source->fresh_bytes -= ul_shape_bytes(to->box->shape);
    ul_journal_add_write(to->resource, to->box, &bytes);
    return true;
}

/* A write goes ahead of the submission, so no earlier step of that may touch either end. Returns
 * false at the first step that is no such copy, since that may touch anything. */
static bool add_leading_uploads(const ul_recording *recording, uint64_t serial)
{
    UL_ARRAY_EACH (ul_step, step, &recording->steps) {
        bool to_texture = step->first->op == UL_OP_CommandEncoderCopyBufferToTexture;
        if (!to_texture && step->first->op != UL_OP_CommandEncoderCopyBufferToBuffer)
            return false;
        const ul_use *uses = &UL_ARRAY_AT(ul_use, &recording->uses, step->first_use);
        const ul_use *from = &uses[to_texture], *to = &uses[!to_texture];
        step->dropped = from->resource->last_serial != serial &&
                        to->resource->last_serial != serial && add_upload(step, from, to);
        if (!step->dropped)
            from->resource->last_serial = to->resource->last_serial = serial;
    }
    return true;
}

void ul_journal_add_uploads(ul_device *device, uint64_t serial, size_t count,
                            ul_finished *const *commands)
{
    if (ul_quirk.errors_come_late || !ul_device_is_protected(device))
        return;
    for (size_t i = 0; i < count && add_leading_uploads(commands[i]->recording, serial); i++)
        continue;
}
