/* What the objects of one device share. */
#pragma once

#include "layer/resources/resources.h"

typedef struct ul_objects {
    ul_resources resources;
    ul_link surfaces;                 /* Those that are configured. */
    atomic_size_t mapped_at_creation; /* Buffers, so that a submission need not look for one. */
} ul_objects;

static inline ul_objects *ul_objects_of(const ul_device *device)
{
    return (ul_objects *)device;
}

static inline bool ul_maps_bindable_buffers(const ul_device *device)
{
    return ul_device_has_feature(device, UL_MAPPABLE_PRIMARY_BUFFERS) ||
           (UL_WRITABLE_PRIMARY_BUFFERS != 0 &&
            ul_device_has_feature(device, UL_WRITABLE_PRIMARY_BUFFERS));
}
