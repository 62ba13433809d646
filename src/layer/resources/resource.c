#include "layer/resources/resource.h"

#include "layer/device/twin.h"
#include "layer/resources/resources.h"
#include "layer/resources/saved.h"
#include "layer/resources/upload.h"
#include "layer/support/numbers.h"

#include <stdlib.h>

enum {
    MOST_MIPS = 32,
    MOST_LAYERS = 1 << 16
};

bool ul_resource_is_kept(const ul_resource *resource)
{
    if (resource->retention == UNLOST_RETAIN_DEFAULT)
        return !ul_resources_of(resource->base.device)->transient_by_default;
    return resource->retention != UNLOST_RETAIN_TRANSIENT;
}

ul_cell_place ul_cell_place_of(const ul_resource *resource, const ul_cell *cell)
{
    uint32_t index = (uint32_t)(cell - resource->cells);
    uint32_t level = index / resource->layers;
    return (ul_cell_place){.plane = level / resource->mips,
                           .mip = level % resource->mips,
                           .layer = index % resource->layers};
}

ul_cell *ul_use_next_cell(const ul_use *use, const ul_cell *previous)
{
    const ul_resource *resource = use->resource;
    if (!use->planes || !use->mips || !use->layers)
        return NULL;
    if (!previous)
        return ul_cell_at(resource, use->planes & 1 ? 0 : 1, use->first_mip, use->first_layer);
    if (resource->cell_count == 1)
        return NULL;

    ul_cell_place at = ul_cell_place_of(resource, previous);
    if (at.layer + 1 < use->first_layer + use->layers)
        return ul_cell_at(resource, at.plane, at.mip, at.layer + 1);
    if (at.mip + 1 < (uint32_t)use->first_mip + use->mips)
        return ul_cell_at(resource, at.plane, at.mip + 1, use->first_layer);
    if (at.plane == 0 && use->planes & 2)
        return ul_cell_at(resource, 1, use->first_mip, use->first_layer);
    return NULL;
}

ul_shape ul_cell_shape(const ul_resource *resource, uint32_t plane, uint32_t mip)
{
    const ul_format *format = &resource->format;
    mip =
        (uint32_t)ul_min(mip, MOST_MIPS - 1); /* Commands are analysed before they are validated. */
    uint64_t width = mip ? ul_max(resource->width >> mip, 1) : resource->width;
    return (ul_shape){
        .row_bytes = ul_divide_up(width, format->block_width) * format->planes[plane].block_bytes,
        .rows = (uint32_t)ul_divide_up(ul_max(resource->height >> mip, 1), format->block_height),
        .depth = (uint32_t)ul_max(resource->depth >> mip, 1) * resource->samples,
    };
}

ul_box ul_cell_box(const ul_resource *resource, ul_cell_place place)
{
    return (ul_box){.mip = place.mip,
                    .plane = place.plane,
                    .z = place.layer,
                    .shape = ul_cell_shape(resource, place.plane, place.mip)};
}

ul_use ul_box_use(ul_resource *resource, const ul_box *box, uint8_t access)
{
    bool volume = resource->depth > 1;
    ul_shape cell = ul_cell_shape(resource, box->plane, box->mip);
    bool covers = box->shape.row_bytes == cell.row_bytes && box->shape.rows == cell.rows &&
                  (!volume || box->shape.depth == cell.depth);
    return (ul_use){
        .resource = resource,
        .first_layer = volume ? 0 : box->z,
        .layers = volume ? 1 : box->shape.depth,
        .first_mip = (uint8_t)box->mip,
        .mips = 1,
        .planes = (uint8_t)(1U << box->plane),
        .access = covers && access & UL_WRITES ? access | UL_OVERWRITES : access,
    };
}

static bool spans(uint64_t total, uint64_t first, uint64_t count)
{
    return first <= total && count <= total - first;
}

bool ul_box_is_inside(const ul_resource *resource, const ul_box *box)
{
    ul_shape cell = ul_cell_shape(resource, box->plane, box->mip);
    return box->mip < resource->mips && spans(cell.row_bytes, box->x, box->shape.row_bytes) &&
           spans(cell.rows, box->y, box->shape.rows) &&
           spans(resource->depth > 1 ? cell.depth : resource->layers, box->z, box->shape.depth);
}

bool ul_use_is_inside(const ul_use *use)
{
    return spans(use->resource->mips, use->first_mip, use->mips) &&
           spans(use->resource->layers, use->first_layer, use->layers);
}

ul_box ul_byte_range(uint64_t offset, uint64_t size)
{
    return (ul_box){.x = offset, .shape = {size, 1, 1}};
}

void ul_resource_set_bytes(ul_resource *resource, uint64_t cell_bytes, uint32_t cells)
{
    resource->format = ul_format_of(WGPUTextureFormat_R8Uint);
    resource->width = cell_bytes;
    resource->height = resource->depth = resource->samples = resource->mips = 1;
    resource->layers = cells;
}

bool ul_resource_accept(ul_object *object)
{
    ul_resource *resource = ul_as_resource(object);
    if (resource->mips > MOST_MIPS ||
        (ul_quirk.errors_come_late && resource->layers > MOST_LAYERS)) {
        ul_device_distrust(object->device);
        object->created = ul_quirk.errors_come_late;
        return true;
    }
    size_t count = (size_t)resource->format.plane_count * resource->mips * resource->layers;
    size_t cell_bytes = count * sizeof(ul_cell);
    char *both = calloc(1, cell_bytes + ul_resources_of(object->device)->history->size(count));
    if (!both)
        return false;
    resource->cells = (ul_cell *)(void *)both;
    resource->cell_count = count;
    resource->history = (struct ul_history *)(void *)(both + cell_bytes);
    return true;
}

void ul_resource_fill(ul_object *object)
{
    ul_resource *resource = ul_as_resource(object);
    bool in_history = ul_resources_of(object->device)->history->replays(resource);
    if (resource->destroyed && !(in_history && object->device->state == UL_REPLAYING)) {
        ul_resource_destroy_twin(object);
        return;
    }
    resource->rebuilt = true;
    ul_upload_saved(resource);
    if (!ul_trap_sprung() && !ul_device_is_troubled(object->device) && !in_history)
        ul_saved_conform(resource);
    if (resource->destroyed && object->users)
        ul_twin_borrow(object);
}

bool ul_resource_twin_is_destroyed(const ul_object *object)
{
    return ul_as_resource(object)->twin_destroyed;
}

void ul_resource_destroy_twin(ul_object *object)
{
    ul_resource *resource = ul_as_resource(object);
    /* wgpu zeroes a texture that a pass binds but never uses, and loses track of that work. The
     * program's own texture may have been past that; one made after a loss is not. */
    if (ul_quirk.destroys_textures_being_zeroed && object->twin && resource->rebuilt &&
        object->class->type == UL_Texture)
        ul_wait(object->device, (ul_until){.on_gpu = true,
                                           .index = object->device->timeline.last_index,
                                           .keep_lock = true});
    if (ul_quirk.small_writes_are_slow && object->class->type == UL_Buffer)
        ul_small_writes_pass_on(object->device);
    if (object->twin)
        ul_backend_destroy(object->class->type, object->twin);
    resource->twin_destroyed = object->twin != NULL;
}

void ul_resource_destroy(ul_resource *resource)
{
    resource->destroyed = true;
    ul_resources_of(resource->base.device)->destructions++;
    ul_resource_destroy_twin(&resource->base);
    ul_saved_abandon(resource);
}

void ul_resource_drop_twin(ul_object *object)
{
    ul_as_resource(object)->twin_destroyed = false;
}

void ul_resource_retire(ul_object *object)
{
    ul_saved_abandon(ul_as_resource(object));
}

void ul_resource_dispose(ul_object *object)
{
    ul_resource *resource = ul_as_resource(object);
    ul_saved_clear(resource);
    if (resource->history)
        ul_resources_of(object->device)->history->dispose(resource);
    free(resource->cells);
}
