#include "layer/recovery/fit.h"

#include "layer/device/twin.h"
#include "layer/journal/journal.h"
#include "layer/journal/pins.h"
#include "layer/objects/texture.h"

#include <inttypes.h>
#include <stdio.h>

/* Returns the limit to ask for. */
static uint64_t lower(const char *name, uint64_t wanted, uint64_t offered, char *list,
                      size_t list_size)
{
    bool alignment = strncmp(name, "min", 3) == 0;
    if (alignment ? offered <= wanted : offered >= wanted)
        return wanted;
    size_t used = strlen(list);
    (void)snprintf(list + used, list_size - used, "%s%s %" PRIu64, used ? ", " : "", name, offered);
    return offered;
}

bool ul_limits_lower(WGPULimits *limits, const WGPULimits *offered, char *list, size_t list_size)
{
    list[0] = '\0';
#define LOWER(name) limits->name = lower(#name, limits->name, offered->name, list, list_size);
    UL_EACH_LIMIT(LOWER)
#undef LOWER
    return list[0] != '\0';
}

typedef struct demand {
    const char *limit;
    uint64_t needed, allowed;
} demand;

#define DEMAND(name, amount) ((demand){#name, amount, limits->name})

static demand hardest_demand(const ul_resource *resource, const WGPULimits *limits)
{
    if (resource->base.class->type != UL_Texture)
        return DEMAND(maxBufferSize, resource->width);
    uint64_t side = resource->width > resource->height ? resource->width : resource->height;
    switch (ul_as_texture(resource)->info.dimension) {
    case WGPUTextureDimension_1D:
        return DEMAND(maxTextureDimension1D, side);
    case WGPUTextureDimension_3D:
        return DEMAND(maxTextureDimension3D, side > resource->depth ? side : resource->depth);
    default:
        return side > limits->maxTextureDimension2D
                   ? DEMAND(maxTextureDimension2D, side)
                   : DEMAND(maxTextureArrayLayers, resource->layers);
    }
}

bool ul_resource_fits(const ul_resource *resource, const WGPULimits *limits)
{
    demand hardest = hardest_demand(resource, limits);
    return hardest.needed <= hardest.allowed;
}

bool ul_resources_fit(const ul_device *device, const WGPULimits *limits, char *misfit,
                      size_t misfit_size)
{
    UL_LIST_EACH (link, &device->objects) {
        ul_object *object = UL_CONTAINER(link, ul_object, in_device);
        const ul_resource *resource = ul_resource_or_null(object);
        if (!resource || !object->created || object->rejected ||
            !(ul_resource_is_alive(resource) || ul_resource_is_pinned(resource)))
            continue;
        demand hardest = hardest_demand(resource, limits);
        if (hardest.needed <= hardest.allowed)
            continue;
        (void)snprintf(misfit, misfit_size, "%s needs a %s of %" PRIu64 ", not %" PRIu64,
                       ul_name_of(object).text, hardest.limit, hardest.needed, hardest.allowed);
        return false;
    }
    return true;
}

bool ul_released_resource_misfits(const ul_device *device, const WGPULimits *limits)
{
    UL_LIST_EACH (link, &ul_journal_of(device)->pinned) {
        const ul_resource *resource = UL_PINNED(link);
        if (!resource->base.handles && !ul_resource_fits(resource, limits))
            return true;
    }
    return false;
}

void ul_rebuild_recipes(ul_device *device)
{
    ul_trap trap;
    ul_trap_open(&trap);
    UL_LIST_EACH (link, &device->objects) {
        ul_object *object = UL_CONTAINER(link, ul_object, in_device);
        ul_type type = object->class->type;
        bool checked =
            ul_resource_or_null(object) || type == UL_TextureView || type == UL_CommandBuffer;
        if (object->users && object->created && !object->rejected && !checked)
            ul_object_make_current(object);
    }
    if (device->failure == UNLOST_ERROR_RESTORE)
        device->failure = UNLOST_ERROR_DOES_NOT_FIT;
    ul_trap_close(&trap);
    ul_twins_return(device, NULL, NULL);
}
