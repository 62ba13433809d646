/* The objects that are nothing but their recipe: shaders, layouts, pipelines and samplers. */
#pragma once

#include "layer/device/object.h"

typedef struct ul_shader {
    ul_object base;
    bool trusted;
    uint64_t runtime_checks;
} ul_shader;

/* A bind group layout that was asked of a pipeline, which is its only part. */
typedef struct ul_derived_layout {
    ul_object base;
    uint32_t group;
    bool may_write; /* If the pipeline has an automatic layout. */
} ul_derived_layout;

extern const ul_class ul_shader_class, ul_spirv_shader_class, ul_sampler_class,
    ul_bind_group_layout_class, ul_derived_layout_class, ul_pipeline_layout_class,
    ul_compute_pipeline_class, ul_render_pipeline_class;

/* Whether a shader may write the storage that is bound here. In doubt, it may. */
bool ul_layout_may_write(const ul_object *layout, uint32_t binding);
/* Whether it is a render pipeline that does. */
bool ul_uses_stencil_reference(const ul_object *object);
