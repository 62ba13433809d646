#include "layer/objects/shader_module.h"

#include "layer/objects/plain.h"
#include "layer/shaders/other_languages.h"

static void analyse_source(ul_shader *shader, const WGPUChainedStruct *link)
{
    if (link->sType == WGPUSType_ShaderSourceWGSL) {
        WGPUStringView code = ((const WGPUShaderSourceWGSL *)link)->code;
        shader->analysis = ul_analyse_wgsl(code.data ? code.data : "", code.length);
    } else if (link->sType == WGPUSType_ShaderSourceSPIRV) {
        const WGPUShaderSourceSPIRV *spirv = (const WGPUShaderSourceSPIRV *)link;
        shader->free_of_atomics = !ul_spirv_has_atomics(spirv->code, spirv->codeSize);
    } else if (ul_backend_glsl_text(link, 0).data) {
        shader->free_of_atomics = true;
        WGPUStringView text;
        for (size_t i = 0; (text = ul_backend_glsl_text(link, i)).data; i++)
            shader->free_of_atomics &= !ul_glsl_has_atomics(text.data, text.length);
    }
}

void ul_shader_init(ul_shader *shader)
{
    if (shader->base.kept.copier.failed || !shader->base.recipe)
        return;
#ifdef UL_HAS_DeviceCreateShaderModuleSpirV
    if (shader->base.class == &ul_spirv_shader_class) {
        const WGPUShaderModuleDescriptorSpirV *spirv = shader->base.recipe;
        shader->free_of_atomics = !ul_spirv_has_atomics(spirv->source, spirv->sourceSize);
        return;
    }
#endif
    const WGPUShaderModuleDescriptor *descriptor = shader->base.recipe;
    const WGPUChainedStruct *source = NULL;
    for (const WGPUChainedStruct *link = descriptor->nextInChain; link; link = link->next) {
        if (ul_backend_is_shader_option(link))
            continue;
        if (source) /* Of two, we cannot tell which the backend takes. */
            return;
        source = link;
    }
    if (source)
        analyse_source(shader, source);
}

UL_PLAIN_BUILDER(build_checked, DeviceCreateShaderModule)

static void *build(ul_object *object, ul_lookup *lookup)
{
#ifdef UL_HAS_DeviceCreateShaderModuleTrusted
    const ul_shader *shader = ul_as_shader(object);
    if (shader->trusted)
        return ul_gpu.DeviceCreateShaderModuleTrusted(object->device->base.twin, object->recipe,
                                                      shader->runtime_checks);
#endif
    return build_checked(object, lookup);
}

static void dispose(ul_object *object)
{
    ul_analysis_free(ul_as_shader(object)->analysis);
}

const ul_class ul_shader_class = {
    UL_PLAIN_CLASS("shader module", ShaderModule, ShaderModuleDescriptor, build),
    .size = sizeof(ul_shader),
    .slow = true,
    .dispose = dispose,
};

#ifdef UL_HAS_DeviceCreateShaderModuleSpirV
UL_PLAIN_BUILDER(build_spirv, DeviceCreateShaderModuleSpirV)

const ul_class ul_spirv_shader_class = {
    UL_PLAIN_CLASS("shader module", ShaderModule, ShaderModuleDescriptorSpirV, build_spirv),
    .size = sizeof(ul_shader),
};
#endif
