/* Finds wgpu-native, and fills the table of its functions. */
#include "layer/backend/backend.h"

#include "common/array.h"
#include "common/notice.h"
#include "layer/backend/vulkan.h"
#include "layer/backend/wgpu/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

ul_functions ul_gpu;
static bool loaded;

void unlost_use_linked_backend(const ul_functions *functions)
{
    ul_gpu = *functions;
    loaded = true;
}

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

/* The one that the layer was built with. In the build tree that is a link, which is resolved so
 * that the library's own search path still leads to its Vulkan loader. */
static void *open_our_own(int mode)
{
    char path[2 * PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/wgpu%d/libwgpu_native.so", ul_vulkan_layer_folder(),
                   UL_BACKEND_MAJOR);
    char *resolved = realpath(path, NULL);
    void *library = resolved ? dlopen(resolved, mode) : NULL;
    free(resolved);
    return library;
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
    void *ours = !found || is_another_version(found) ? open_our_own(mode) : NULL;
    return ours ? ours : found;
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
        ul_notice("%s is wgpu-native %u, but this build of unlost is for wgpu-native %d; link the "
                  "one that 'unlost layer' prints for it, or pass it to 'unlost run --backend'",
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
    if (loaded)
        return;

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
