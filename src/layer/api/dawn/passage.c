#include "layer/api/dawn/passage.h"

#include "common/notice.h"
#include "layer/objects/surface.h"

#define UNRESTORABLE "the program called %s, whose effect cannot be restored"

typedef struct borrowed {
    ul_type type;
    void *twin;
} borrowed;

static void *build_nothing(ul_object *object, ul_lookup *lookup)
{
    (void)object, (void)lookup;
    return NULL;
}

/* By type. Those that the layer knows have no name here. */
static const ul_class opaque_classes[UL_TYPE_COUNT] = {
#define CLASS(Type)                                                                                \
    [UL_##Type] = {.name = "WGPU" #Type,                                                           \
                   .type = UL_##Type,                                                              \
                   .size = sizeof(ul_object),                                                      \
                   .build = build_nothing},
    UL_EACH_OPAQUE_TYPE(CLASS)
#undef CLASS
};

static void *give_back_later(ul_passage *passage, ul_type type, void *twin)
{
    borrowed *slot = ul_array_push(&passage->borrowed, sizeof *slot);
    if (slot)
        *slot = (borrowed){type, twin};
    else
        ul_backend_release(type, twin);
    return slot ? twin : NULL;
}

static void give_back(ul_passage *passage)
{
    UL_ARRAY_EACH (borrowed, one, &passage->borrowed)
        ul_backend_release(one->type, one->twin);
    ul_array_free(&passage->borrowed);
    ul_arena_free(&passage->copier.arena);
}

static void *twin_of(ul_passage *passage, ul_object *object)
{
    ul_device *device = passage->call.device;
    ul_backend_adapter real;
    switch (ul_object_is_void(object) ? UL_TYPE_COUNT : object->class->type) {
    case UL_Instance:
        return give_back_later(passage, UL_Instance, ul_instance_borrow(ul_as_instance(object)));
    case UL_Adapter:
        if (!ul_adapter_borrow(ul_as_adapter(object), NULL, &real))
            return NULL;
        give_back_later(passage, UL_Instance, real.instance);
        return give_back_later(passage, UL_Adapter, real.adapter);
    case UL_Surface:
        return object->twin;
    case UL_Device:
        return ul_as_device(object) == device ? object->twin : NULL;
    default:
        /* An encoder has no `build`: it only records. */
        return device && ul_object_belongs(object, device) && object->class->build &&
                       ul_object_make_current(object)
                   ? object->twin
                   : NULL;
    }
}

static void *translate(ul_copier *copier, void *handle)
{
    void *twin = twin_of(UL_CONTAINER(copier, ul_passage, copier), handle);
    copier->failed |= !twin;
    return twin;
}

void ul_passage_begin(ul_passage *passage, void *first_handle, const char *name, bool restorable)
{
    ul_object *object = first_handle;
    bool is_surface = !ul_object_is_void(object) && object->class->type == UL_Surface;
    *passage = (ul_passage){
        .call = ul_call_begin(is_surface ? ul_as_surface(object)->device : object->device),
        .name = name,
        .restorable = restorable};
    passage->call.patience = UL_RUNS_IT;
}

bool ul_passage_attempt(ul_passage *passage)
{
    give_back(passage);
    passage->copier = (ul_copier){.map_handle = translate, .borrows = true};
    bool again = passage->call.device ? ul_call_attempt(&passage->call) : !passage->finished;
    passage->finished = true;
    if (!again)
        ul_call_end(&passage->call);
    return again;
}

bool ul_passage_enter(ul_passage *passage)
{
    ul_device *device = passage->call.device;
    if (!device)
        return !passage->copier.failed;
    if (ul_device_is_troubled(device))
        return false;
    if (passage->copier.failed) {
        ul_raise(WGPUErrorType_Validation,
                 "%s was given an object that is invalid, of another device, or an encoder",
                 passage->name);
        return false;
    }
    if (!passage->restorable)
        ul_device_unprotect(device, UNRESTORABLE, passage->name);
    ul_device_step_out(device);
    return true;
}

void ul_passage_leave(ul_passage *passage)
{
    if (passage->call.device)
        ul_device_step_in(passage->call.device);
    passage->call.done = true;
}

WGPUFuture ul_passage_await(ul_passage *passage, WGPUFuture future)
{
    const ul_device *device = passage->call.device;
    WGPUInstance instance = device ? device->gpu.origin.instance : NULL;
    UL_ARRAY_EACH (borrowed, one, &passage->borrowed)
        if (!instance && one->type == UL_Instance)
            instance = one->twin;
    if (instance && future.id)
        ul_gpu.InstanceWaitAny(instance, 1, &(WGPUFutureWaitInfo){.future = future}, UINT64_MAX);
    return ul_future_done();
}

static ul_object *new_texture(ul_device *device, WGPUTexture twin)
{
    WGPUTextureDescriptor descriptor = {
        .usage = ul_gpu.TextureGetUsage(twin),
        .dimension = ul_gpu.TextureGetDimension(twin),
        .size = {ul_gpu.TextureGetWidth(twin), ul_gpu.TextureGetHeight(twin),
                 ul_gpu.TextureGetDepthOrArrayLayers(twin)},
        .format = ul_gpu.TextureGetFormat(twin),
        .mipLevelCount = ul_gpu.TextureGetMipLevelCount(twin),
        .sampleCount = ul_gpu.TextureGetSampleCount(twin),
    };
    ul_texture *texture = ul_object_new(&ul_texture_class.base, device, &descriptor);
    if (!texture)
        return NULL;
    ul_texture_init(texture, &descriptor);
    texture->added_usage = WGPUTextureUsage_None;
    ul_object *object = &texture->resource.base;
    object->rejected = ul_trap_sprung();
    if (object->kept.copier.failed || (!object->rejected && !ul_resource_accept(object))) {
        object->unusable = true;
        ul_device_fail_for_memory(device);
    }
    return object;
}

void *ul_passage_discard(ul_type type, void *twin)
{
    ul_backend_release(type, twin);
    return twin ? ul_void_object() : NULL;
}

void *ul_passage_adopt(ul_passage *passage, ul_type type, void *twin)
{
    ul_device *device = passage->call.device;
    if (!twin)
        return NULL;
    if (!device) {
        ul_notice("%s makes an object that unlost cannot stand in for", passage->name);
        ul_backend_release(type, twin);
        return NULL;
    }
    if (type != UL_Texture && !opaque_classes[type].name) {
        ul_raise(WGPUErrorType_Validation, "%s makes an object that unlost cannot stand in for",
                 passage->name);
        return ul_passage_discard(type, twin);
    }
    ul_object *object = type == UL_Texture ? new_texture(device, twin)
                                           : ul_object_new(&opaque_classes[type], device, NULL);
    if (!object) {
        ul_device_fail_for_memory(device);
        return ul_passage_discard(type, twin);
    }
    object->created = true;
    ul_object_set_twin(object, twin);
    ul_list_append(&device->objects, &object->in_device);
    return object;
}

void ul_note_unknown_command(void *encoder, const char *name)
{
    ul_call call = ul_call_begin(((ul_object *)encoder)->device);
    if (call.device)
        ul_device_unprotect(call.device, UNRESTORABLE, name);
    ul_call_end(&call);
}
