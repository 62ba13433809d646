#include "layer/backend/backend.h"

#include "common/notice.h"
#include "layer/support/array.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

ul_functions ul_gpu;
static bool loaded;

static void *open_library(void)
{
    const int mode = RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE;
    const char *chosen = getenv("UNLOST_BACKEND");
    if (chosen && *chosen)
        return dlopen(chosen, mode);

    /* Beneath a preloaded layer, the program's own library comes next, whatever its name. */
    Dl_info next;
    void *entry = dlsym(RTLD_NEXT, "wgpuCreateInstance");
    if (entry && dladdr(entry, &next))
        return dlopen(next.dli_fname, mode);

    void *library = dlopen("libwgpu_native.so", mode);
    return library ? library : dlopen(UL_BUILT_WITH_BACKEND, mode);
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
    memcpy((void *)&ul_gpu.GetVersion, (void *)&entry, sizeof entry);
    uint32_t major = ul_gpu.GetVersion() >> 24;
    /* A build from source reports no version; then its list of functions must do. */
    if (major && major != UL_BACKEND_MAJOR) {
        ul_notice("%s is wgpu-native %u, but this build of unlost is for wgpu-native %d",
                  file_of(entry), major, UL_BACKEND_MAJOR);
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

void ul_backend_add_ref(ul_type type, void *twin)
{
#define ADD_REF(name)                                                                              \
    case UL_##name:                                                                                \
        ul_gpu.name##AddRef(twin);                                                                 \
        break;
    switch (type) {
        UL_EACH_TYPE(ADD_REF)
    default:
        break;
    }
#undef ADD_REF
}

void ul_backend_release(ul_type type, void *twin)
{
#define RELEASE(name)                                                                              \
    case UL_##name:                                                                                \
        ul_gpu.name##Release(twin);                                                                \
        break;
    switch (twin ? type : UL_TYPE_COUNT) {
        UL_EACH_TYPE(RELEASE)
    default:
        break;
    }
#undef RELEASE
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
