#include "layer/base/compilation.h"

#include <stdlib.h>

static void keep(WGPUCompilationInfoRequestStatus status, const WGPUCompilationInfo *info,
                 void *userdata, void *unused)
{
    (void)status, (void)unused;
    ul_compilation *self = userdata;
    self->info = ul_copy_struct(&self->copier, info, &ul_layout_CompilationInfo);
}

ul_compilation *ul_compilation_of(WGPUShaderModule twin)
{
    ul_compilation *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    ul_gpu.ShaderModuleGetCompilationInfo(
        twin, (WGPUCompilationInfoCallbackInfo){
                  .mode = WGPUCallbackMode_AllowSpontaneous, .callback = keep, .userdata1 = self});
    if (self->info && !self->copier.failed)
        return self;
    ul_compilation_free(self);
    return NULL;
}

void ul_compilation_free(ul_compilation *compilation)
{
    ul_arena_free(&compilation->copier.arena);
    free(compilation);
}
