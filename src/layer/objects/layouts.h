/* Bind group layouts and pipeline layouts. */
#pragma once

#include "layer/device/object.h"

/* A bind group layout that was asked of a pipeline, which is its only part. */
typedef struct ul_derived_layout {
    ul_object base;
    uint32_t group;
} ul_derived_layout;

extern const ul_class ul_bind_group_layout_class, ul_derived_layout_class, ul_pipeline_layout_class;

typedef struct ul_binding_rights {
    bool may_write; /* In doubt, it may. */
    bool may_move;  /* By a dynamic offset. */
} ul_binding_rights;

ul_binding_rights ul_rights_of_binding(const ul_object *layout, uint32_t binding);
