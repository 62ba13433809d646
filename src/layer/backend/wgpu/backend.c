#include "layer/backend/backend.h"

#include "common/array.h"
#include "layer/backend/native/library.h"

void ul_backend_mend(ul_functions *functions)
{
    (void)functions;
}

WGPUInstance ul_backend_create_instance(const WGPUInstanceDescriptor *descriptor)
{
    if (!descriptor)
        return ul_gpu.CreateInstance(NULL);
    WGPUInstanceDescriptor plain = *descriptor;
#if UL_BACKEND_MAJOR == 27
    plain.features = (WGPUInstanceCapabilities){0};
#else
    WGPUInstanceFeatureName features[16];
    plain.requiredFeatures = features;
    plain.requiredFeatureCount = 0;
    plain.requiredLimits = NULL;
    for (size_t i = 0; i < descriptor->requiredFeatureCount && i < UL_COUNT(features); i++)
        if (descriptor->requiredFeatures[i] != WGPUInstanceFeatureName_TimedWaitAny)
            features[plain.requiredFeatureCount++] = descriptor->requiredFeatures[i];
#endif
    return ul_gpu.CreateInstance(&plain);
}

bool ul_backend_holds_commands(WGPUInstance instance)
{
    WGPUGlobalReport report = {0};
    ul_gpu.GenerateReport(instance, &report);
    return report.hub.commandBuffers.numKeptFromUser > 0;
}

bool ul_backend_get_surface_offer(WGPUSurface surface, WGPUAdapter adapter,
                                  WGPUSurfaceCapabilities *offer)
{
    bool offered = ul_gpu.SurfaceGetCapabilities(surface, adapter, offer) == WGPUStatus_Success;
    if (offer->usages & WGPUTextureUsage_CopySrc)
        offer->usages |= WGPUTextureUsage_CopyDst;
    return offered;
}

bool ul_backend_is_shader_option(const WGPUChainedStruct *link)
{
    (void)link;
    return false;
}

bool ul_error_is_about_memory(WGPUErrorType type, WGPUStringView message)
{
    static const char phrase[] = "Not enough memory";
    return type == WGPUErrorType_OutOfMemory ||
           (message.data &&
            memmem(message.data, ul_text_length(message), phrase, sizeof phrase - 1));
}

bool ul_error_is_about_usage(const char *message)
{
    return strstr(message, "Usages(") != NULL;
}
