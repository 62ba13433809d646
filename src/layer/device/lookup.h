/* Translates our handles into the backend's for one call. The objects must be current.
 *
 * A resource's twin has more usage bits than the program asked for, and is never mapped. A *decoy*
 * is a short-lived backend resource that is exactly as the program believes. Giving it to the
 * backend in a faulty call produces the error that the program would have had without us. */
#pragma once

#include "layer/device/object.h"

typedef enum ul_lookup_mode {
    UL_TWINS,
    UL_DECOYS,   /* For every resource. */
    UL_STAND_INS /* Decoys for destroyed resources, to rebuild what was made before they were. */
} ul_lookup_mode;

struct ul_lookup {
    ul_copier copier;
    ul_lookup_mode mode;
    ul_array decoys;
};

ul_lookup ul_lookup_begin(ul_lookup_mode mode);
/* False if memory ran short. */
bool ul_lookup_end(ul_lookup *lookup);

__attribute__((cold)) void *ul_lookup_substitute(ul_lookup *lookup, ul_object *object);

static inline void *ul_lookup_twin(ul_lookup *lookup, void *handle)
{
    ul_object *object = handle;
    if (!object)
        return NULL;
    return lookup->mode == UL_TWINS ? object->twin : ul_lookup_substitute(lookup, object);
}

/* The object's recipe, for the backend. Check `copier.failed`. */
void *ul_lookup_recipe(ul_lookup *lookup, const ul_object *object);
