#include "layer/backend/backend.h"

#include "common/array.h"
#include "common/notice.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

ul_functions ul_gpu;
static bool loaded;

/* 0 if unknown: a build from source reports no version. */
static uint32_t major_version(void *library)
{
    uint32_t (*get_version)(void);
    void *symbol = dlsym(library, "wgpuGetVersion");
    memcpy((void *)&get_version, (void *)&symbol, sizeof symbol);
    return symbol ? get_version() >> 24 : 0;
}

static bool is_another_version(void *library)
{
    return major_version(library) && major_version(library) != UL_BACKEND_MAJOR;
}

static void *open_library(void)
{
    const int mode = RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE;
    const char *chosen = getenv("UNLOST_BACKEND");
    if (chosen && *chosen)
        return dlopen(chosen, mode); /* NOLINT(*.GenericTaint): the user's own choice. */

    /* Beneath a preloaded layer, the program's own library comes next, whatever its name. */
    Dl_info next;
    void *entry = dlsym(RTLD_NEXT, "wgpuCreateInstance");
    if (entry && dladdr(entry, &next))
        return dlopen(next.dli_fname, mode);

    void *found = dlopen("libwgpu_native.so", mode);
    void *built_with =
        !found || is_another_version(found) ? dlopen(UL_BUILT_WITH_BACKEND, mode) : NULL;
    return built_with ? built_with : found;
}

static const char *file_of(void *symbol)
{
    Dl_info info;
    return dladdr(symbol, &info) ? info.dli_fname : "the backend";
}

/* The header versions share names but not layouts, so anything short of a match is refused. */
static bool has_our_abi(void *library)
{
    void *entry = dlsym(library, "wgpuGetVersion");
    if (!entry) {
        ul_notice("the backend is not wgpu-native; name that library with UNLOST_BACKEND");
        return false;
    }
    if (dlsym(library, "unlost_get_counters")) {
        ul_notice("%s is unlost itself; name wgpu-native with UNLOST_BACKEND", file_of(entry));
        return false;
    }
    if (is_another_version(library)) {
        ul_notice("%s is wgpu-native %u, but this build of unlost is for wgpu-native %d",
                  file_of(entry), major_version(library), UL_BACKEND_MAJOR);
        return false;
    }
    return true;
}

static void load(void)
{
    static const struct {
        const char *name;
        size_t offset;
    } functions[] = {
#define ENTRY(name) {"wgpu" #name, offsetof(ul_functions, name)},
        UL_EACH_FUNCTION(ENTRY)
#undef ENTRY
    };

    void *library = open_library();
    if (!library) {
        ul_notice("cannot load the WebGPU backend (%s); name it with UNLOST_BACKEND", dlerror());
        return;
    }
    if (!has_our_abi(library))
        return;
    for (size_t i = 0; i < UL_COUNT(functions); i++) {
        void *symbol = dlsym(library, functions[i].name);
        if (!symbol) {
            ul_notice(
                "%s lacks %s, so it is not the wgpu-native %d that this build of unlost is for",
                file_of(dlsym(library, "wgpuGetVersion")), functions[i].name, UL_BACKEND_MAJOR);
            return;
        }
        memcpy((char *)&ul_gpu + functions[i].offset, (void *)&symbol, sizeof symbol);
    }
    loaded = true;
}

bool ul_backend_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return loaded;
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
