#include "layer/objects/lookup.h"

#include "layer/objects/buffer.h"
#include "layer/objects/errors.h"
#include "layer/objects/texture.h"

typedef struct decoy {
    ul_object *object;
    void *twin;
} decoy;

static void *translate(ul_copier *copier, void *handle)
{
    return ul_lookup_twin(UL_CONTAINER(copier, ul_lookup, copier), handle);
}

ul_lookup ul_lookup_begin(ul_lookup_mode mode)
{
    return (ul_lookup){.copier = {.map_handle = translate, .borrows = true}, .mode = mode};
}

static bool needs_decoy(const ul_lookup *lookup, ul_object *object)
{
    ul_type type = object->class->type;
    if (object->rejected || (type != UL_Buffer && type != UL_Texture && type != UL_TextureView))
        return false;
    const ul_resource *resource =
        type == UL_TextureView ? ((ul_view *)object)->range.resource : (ul_resource *)object;
    return resource->twin_destroyed == (lookup->mode == UL_STAND_INS);
}

static void *make_decoy(ul_lookup *lookup, ul_object *object)
{
    if (object->class->type == UL_Buffer)
        return ul_buffer_make_decoy((ul_buffer *)object);
    if (object->class->type == UL_Texture)
        return ul_texture_make_decoy((ul_texture *)object);
    return object->class->build(object, lookup);
}

void *ul_lookup_substitute(ul_lookup *lookup, ul_object *object)
{
    if (!needs_decoy(lookup, object))
        return object->twin;
    UL_ARRAY_EACH (decoy, made, &lookup->decoys)
        if (made->object == object)
            return made->twin;

    void *twin = make_decoy(lookup, object);
    decoy *slot = twin ? ul_array_push(&lookup->decoys, sizeof *slot) : NULL;
    if (!slot) {
        ul_backend_release(object->class->type, twin);
        lookup->copier.failed = true;
        return NULL;
    }
    *slot = (decoy){object, twin};
    return twin;
}

void *ul_lookup_recipe(ul_lookup *lookup, const ul_object *object)
{
    return ul_copy_struct(&lookup->copier, object->recipe, object->class->layout);
}

bool ul_lookup_end(ul_lookup *lookup)
{
    UL_ARRAY_EACH (decoy, made, &lookup->decoys) {
        ul_type type = made->object->class->type;
        if (lookup->mode == UL_STAND_INS && type == UL_Buffer)
            ul_gpu.BufferDestroy(made->twin);
        if (lookup->mode == UL_STAND_INS && type == UL_Texture)
            ul_gpu.TextureDestroy(made->twin);
        ul_backend_release(type, made->twin);
    }
    ul_array_free(&lookup->decoys);
    ul_arena_free(&lookup->copier.arena);
    return !lookup->copier.failed;
}
