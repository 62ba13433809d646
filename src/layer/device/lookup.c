#include "layer/device/lookup.h"

#include "layer/base/errors.h"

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

static bool needs_decoy(const ul_lookup *lookup, const ul_object *object)
{
    return !object->rejected && object->class->make_decoy &&
           object->class->twin_is_destroyed(object) == (lookup->mode == UL_STAND_INS);
}

void *ul_lookup_substitute(ul_lookup *lookup, ul_object *object)
{
    if (!needs_decoy(lookup, object))
        return object->twin;
    UL_ARRAY_EACH (decoy, made, &lookup->decoys)
        if (made->object == object)
            return made->twin;

    void *twin = object->class->make_decoy(object, lookup);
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
        if (lookup->mode == UL_STAND_INS)
            ul_backend_destroy(type, made->twin);
        ul_backend_release(type, made->twin);
    }
    ul_array_free(&lookup->decoys);
    ul_arena_free(&lookup->copier.arena);
    return !lookup->copier.failed;
}
