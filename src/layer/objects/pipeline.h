/* Compute and render pipelines. One whose shaders may store to anything has `writes` set. */
#pragma once

#include "layer/device/object.h"
#include "layer/shaders/analysis.h"

typedef struct ul_pipeline {
    ul_object base;
    const ul_effects *stages[2]; /* NULL where there is none. */
    bool order_dependent;
    const char *refusal; /* Why the driver would not create it, if so. It is not asked again. */
} ul_pipeline;

extern const ul_class ul_compute_pipeline_class, ul_render_pipeline_class;

static inline ul_pipeline *ul_as_pipeline(const void *handle)
{
    const ul_object *object = handle;
    assert(!object || object->class == &ul_compute_pipeline_class ||
           object->class == &ul_render_pipeline_class);
    return (ul_pipeline *)object;
}

/* Needs no lock. */
void ul_pipeline_init(ul_pipeline *pipeline);
bool ul_pipeline_stores_to(const ul_pipeline *pipeline, uint32_t group, uint32_t binding);
/* Whether it is a render pipeline that does. */
bool ul_uses_stencil_reference(const ul_object *object);
