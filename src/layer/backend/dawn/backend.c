#include "layer/backend/backend.h"

#include <stdlib.h>

WGPUInstance ul_backend_create_instance(const WGPUInstanceDescriptor *descriptor)
{
    WGPUInstanceDescriptor timed = descriptor ? *descriptor : (WGPUInstanceDescriptor){0};
    WGPUInstanceFeatureName *features = calloc(timed.requiredFeatureCount + 1, sizeof *features);
    if (!features)
        return NULL;
    for (size_t i = 0; i < timed.requiredFeatureCount; i++)
        features[i] = timed.requiredFeatures[i];
    features[timed.requiredFeatureCount++] = WGPUInstanceFeatureName_TimedWaitAny;
    timed.requiredFeatures = features;
    WGPUInstance instance = ul_gpu.CreateInstance(&timed);
    free(features);
    return instance;
}

bool ul_backend_holds_commands(WGPUInstance instance)
{
    (void)instance;
    return false;
}

bool ul_backend_get_surface_offer(WGPUSurface surface, WGPUAdapter adapter,
                                  WGPUSurfaceCapabilities *offer)
{
    return ul_gpu.SurfaceGetCapabilities(surface, adapter, offer) == WGPUStatus_Success;
}

bool ul_backend_is_shader_option(const WGPUChainedStruct *link)
{
    return link->sType == WGPUSType_ShaderModuleCompilationOptions ||
           link->sType == WGPUSType_DawnShaderModuleSPIRVOptionsDescriptor;
}

/* Where Dawn cannot go on without the memory, it gives the device up and quotes the driver. */
bool ul_error_is_about_memory(WGPUErrorType type, WGPUStringView message)
{
    static const char phrase[] = "VK_ERROR_OUT_OF_";
    return type == WGPUErrorType_OutOfMemory ||
           (type != WGPUErrorType_Validation && message.data &&
            memmem(message.data, ul_text_length(message), phrase, sizeof phrase - 1));
}

bool ul_error_is_about_usage(const char *message)
{
    return strstr(message, "Usage::") != NULL;
}
