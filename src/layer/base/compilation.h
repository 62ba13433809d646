/* What the backend says of a shader module, with ul_quirk.describes_compilations. */
#pragma once

#include "layer/base/copier.h"

typedef struct ul_compilation {
    ul_copier copier;
    const WGPUCompilationInfo *info;
} ul_compilation;

/* NULL when memory is short, or there is no answer. */
ul_compilation *ul_compilation_of(WGPUShaderModule twin);
void ul_compilation_free(ul_compilation *compilation);
