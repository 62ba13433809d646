#pragma once

#include "scene/draw/painter.h"

/* The bind group layouts. */
void ul_pipelines_init(ul_painter *painter);
void ul_pipelines_free(ul_painter *painter);
/* Borrowed, and made at the first call. */
WGPUBindGroupLayout ul_frame_layout(ul_painter *painter, ul_shadow_kinds shadows);
/* Likewise. NULL for want of memory. */
WGPURenderPipeline ul_pipeline_for(ul_painter *painter, ul_variant variant);
