/* For the types of object that one call to the backend makes from their recipe. */
#pragma once

#include "layer/device/device.h"
#include "layer/device/lookup.h"

/* Defines a ul_class's `build`. */
#define UL_PLAIN_BUILDER(name, create)                                                             \
    static void *name(ul_object *object, ul_lookup *lookup)                                        \
    {                                                                                              \
        const void *descriptor = ul_lookup_recipe(lookup, object);                                 \
        return lookup->copier.failed ? NULL                                                        \
                                     : ul_gpu.create(object->device->base.twin, descriptor);       \
    }

#define UL_PLAIN_CLASS(text, Type, Descriptor, builder)                                            \
    .name = (text), .type = UL_##Type, .layout = &ul_layout_##Descriptor, .build = (builder)
