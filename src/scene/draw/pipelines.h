#pragma once

#include "scene/draw/painter.h"

/* The shader and the bind group layouts. */
bool ul_pipelines_init(ul_painter *painter, unlost_error *error);
void ul_pipelines_free(ul_painter *painter);
/* Borrowed, and made at the first call. NULL for want of memory. */
WGPURenderPipeline ul_pipeline_for(ul_painter *painter, ul_variant variant);
