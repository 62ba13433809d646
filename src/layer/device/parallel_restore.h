/* After a loss, commands may name many pipelines and much data that have yet to come back. Neither
 * needs the other, so the pipelines are compiled on other threads while the data is uploaded. */
#pragma once

#include "layer/device/object.h"

/* Makes some of the twins that `parts` need. What fails is left for the caller to meet again. */
void ul_restore_in_parallel(ul_device *device, ul_object *const *parts, size_t count);

static inline bool ul_is_compiled(const ul_object *object)
{
    ul_type type = object->class->type;
    return type == UL_ShaderModule || type == UL_ComputePipeline || type == UL_RenderPipeline;
}

/* As its class's `build`. The thread that needs a shader again may have a smaller stack than the
 * one that first made it. */
void *ul_build_on_worker(ul_object *object, ul_lookup *lookup);
