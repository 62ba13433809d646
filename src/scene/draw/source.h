#pragma once

#include "scene/draw/painter.h"

/* The WGSL of one pipeline, which holds only what that variant uses. From malloc, or NULL. */
char *ul_source_for(const ul_variant *variant);
