#include "layer/recovery/reload.h"

#include "layer/device/twin.h"
#include "layer/recovery/hooks.h"
#include "layer/resources/source.h"
#include "layer/resources/upload.h"

static void fail(ul_resource *resource, const char *fault, ul_cell_place place)
{
    ul_device_fail(resource->base.device, UNLOST_ERROR_SOURCE,
                   "the source of %s %s mip %u, layer %u", ul_name_of(&resource->base).text, fault,
                   place.mip, place.layer);
}

static void upload(ul_resource *resource, ul_cell_place place, const ul_box_bytes *bytes)
{
    ul_box whole = {
        .mip = place.mip, .z = place.layer, .shape = ul_cell_shape(resource, 0, place.mip)};
    ul_trap trap;
    ul_trap_open(&trap);
    if (ul_object_make_current(&resource->base))
        ul_upload_box(resource, &whole, bytes);
    if (ul_trap_sprung() && !ul_device_is_troubled(resource->base.device))
        ul_object_fail_to_restore(&resource->base);
    ul_trap_close(&trap);
}

unlost_status ul_reload_supply(unlost_reload *reload, uint32_t mip, uint32_t layer,
                               const void *bytes, size_t size)
{
    ul_resource *resource = reload->resource;
    ul_device *device = resource->base.device;
    if (ul_device_is_troubled(device))
        return UNLOST_ERROR_DEVICE_LOST;
    ul_cell *cell = mip < resource->mips && layer < resource->layers
                        ? ul_cell_at(resource, 0, mip, layer)
                        : NULL;
    if (!cell || !cell->awaited)
        return UNLOST_OK;

    ul_cell_place place = {.mip = mip, .layer = layer};
    ul_shape shape = ul_cell_shape(resource, 0, mip);
    ul_box_bytes packed = ul_packed_bytes(NULL, bytes, shape);
    uint64_t hash;
    if (!bytes || size != ul_shape_bytes(shape) || !ul_box_bytes_hash(&packed, shape, &hash) ||
        hash != cell->hash) {
        fail(resource, "gave other bytes than were first written for", place);
        return UNLOST_ERROR_SOURCE;
    }
    upload(resource, place, &packed);
    cell->awaited = false;
    return ul_device_is_troubled(device) ? UNLOST_ERROR_DEVICE_LOST : UNLOST_OK;
}

static const ul_cell *first_awaited(const ul_resource *resource)
{
    for (size_t i = 0; i < resource->cell_count; i++)
        if (resource->cells[i].awaited && resource->cells[i].record == UL_SOURCED)
            return &resource->cells[i];
    return NULL;
}

static void reload_resource(ul_resource *resource)
{
    ul_device *device = resource->base.device;
    for (size_t i = 0; i < resource->cell_count; i++)
        resource->cells[i].awaited = resource->cells[i].record == UL_SOURCED;
    ul_source *source = resource->source;
    if (!source || !first_awaited(resource) || ul_device_is_troubled(device))
        return;

    source->owners++;
    ul_device_unlock(device);
    unlost_status status = source->reload(&(unlost_reload){resource}, source->userdata);
    ul_device_lock(device);
    ul_source_drop(source);

    const ul_cell *missing = first_awaited(resource);
    if (missing && !ul_device_is_troubled(device))
        fail(resource, status == UNLOST_OK ? "did not supply" : "failed to supply",
             ul_cell_place_of(resource, missing));
}

static void reload_all(ul_device *device, void *unused)
{
    (void)unused;
    /* Each is held in turn, so that it stays in the list whatever its source releases. */
    ul_object *held = NULL;
    for (ul_link *link = device->objects.next; link != &device->objects; link = link->next) {
        ul_resource *resource = ul_resource_or_null(UL_CONTAINER(link, ul_object, in_device));
        if (!resource || !resource->source)
            continue;
        ul_object_hold(&resource->base);
        if (held)
            ul_object_let_go(held);
        held = &resource->base;
        reload_resource(resource);
    }
    if (held)
        ul_object_let_go(held);
}

void ul_reload_sources(ul_device *device)
{
    ul_run_on_program_thread(device, reload_all, NULL);
}
