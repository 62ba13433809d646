/* A bind group works out once, at creation, what a command may read and write through it. */
#pragma once

#include "layer/resources/resource.h"

/* A binding that a shader may store to, as far as the layout and the resource go. */
typedef struct ul_storage {
    uint32_t binding;
    ul_use use;
    ul_box box;
} ul_storage;

typedef struct ul_bind_group {
    ul_bindable bindable; /* Its uses are all reads. */
    const ul_storage *storage;
    size_t storage_count;
} ul_bind_group;

UL_DECLARE_CAST(bind_group, BindGroup)

extern const ul_class ul_bind_group_class;

void ul_bind_group_init(ul_object *group);
