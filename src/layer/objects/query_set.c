#include "layer/objects/query_set.h"

#include "layer/device/connection.h"
#include "layer/resources/readback.h"
#include "layer/resources/upload.h"

void ul_query_set_init(ul_query_set *set, const WGPUQuerySetDescriptor *descriptor)
{
    set->type = descriptor->type;
    ul_resource_set_bytes(&set->resource, ul_backend_bytes_per_query(descriptor),
                          descriptor->count);
}

ul_use ul_query_use(ul_query_set *set, uint32_t first, uint32_t count, uint8_t access)
{
    ul_box box = {.z = first, .shape = {set->resource.width, 1, count}};
    return ul_box_use(&set->resource, &box, access);
}

bool ul_query_set_has(const ul_query_set *set, uint32_t first, uint32_t count)
{
    return set->shadow && (uint64_t)first + count <= set->resource.layers;
}

void ul_query_set_capture(const ul_query_set *set, WGPUCommandEncoder encoder, uint32_t first,
                          uint32_t count)
{
    if (!ul_query_set_has(set, first, count))
        return;
    uint64_t stride = set->resource.width;
    ul_gpu.CommandEncoderResolveQuerySet(encoder, set->resource.base.twin, first, count,
                                         set->landing, 0);
    ul_gpu.CommandEncoderCopyBufferToBuffer(encoder, set->landing, 0, set->shadow, first * stride,
                                            count * stride);
}

static void *build(ul_object *object, ul_lookup *lookup)
{
    (void)lookup;
    ul_query_set *set = ul_as_query_set(object);
    WGPUQuerySet twin = ul_gpu.DeviceCreateQuerySet(object->device->base.twin, object->recipe);
    if (ul_trap_sprung())
        return twin;
    uint64_t size = set->resource.width * set->resource.layers;
    set->shadow = ul_make_buffer(object->device, "unlost queries",
                                 WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst, size);
    set->landing = ul_make_buffer(object->device, "unlost queries",
                                  WGPUBufferUsage_CopySrc | WGPUBufferUsage_QueryResolve, size);
    return twin;
}

static void drop_twin(ul_object *object)
{
    ul_query_set *set = ul_as_query_set(object);
    ul_backend_release(UL_Buffer, set->shadow);
    ul_backend_release(UL_Buffer, set->landing);
    set->shadow = set->landing = NULL;
}

static void download(ul_readback *readback, const ul_resource *set, const ul_box *box, size_t item)
{
    ul_readback_add_buffer(readback, ul_as_query_set(set)->shadow, box->z * set->width, set->width,
                           (ul_address){item, 0});
}

static void upload(ul_upload *from, ul_resource *set, const ul_box *box)
{
    ul_upload_bytes(from, ul_as_query_set(set)->shadow, box->z * set->width, set->width);
}

const ul_resource_class ul_query_set_class = {
    .base.name = "query set",
    .base.type = UL_QuerySet,
    .base.size = sizeof(ul_query_set),
    .base.layout = &ul_layout_QuerySetDescriptor,
    .base.build = build,
    .base.accept = ul_resource_accept,
    .base.fill = ul_resource_fill,
    .base.drop_twin = drop_twin,
    .base.retire = ul_resource_retire,
    .base.dispose = ul_resource_dispose,
    .download = download,
    .upload = upload,
};
