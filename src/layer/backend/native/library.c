/* Finds the backend, and fills the table of its functions. */
#include "layer/backend/native/library.h"

#include "common/array.h"
#include "common/notice.h"
#include "layer/backend/vulkan.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MODE = RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE
};

ul_functions ul_gpu;
static bool linked, loaded;
static const void *linked_version;
static char our_own[PATH_MAX], why[512];

void unlost_use_linked_backend(const ul_functions *functions, const void *version)
{
    ul_gpu = *functions;
    linked = true;
    linked_version = version;
}

/* In the build tree it is a link, which is resolved so that the library's own search path still
 * leads to its Vulkan loader. */
static void find_our_own(void)
{
    char path[2 * PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s/%s", ul_vulkan_layer_folder(), ul_backend_is.folder,
                   ul_backend_is.file);
    if (!realpath(path, our_own))
        our_own[0] = '\0';
}

static const char *file_of(void *library)
{
    Dl_info info;
    void *entry = dlsym(library, "wgpuCreateInstance");
    return entry && dladdr(entry, &info) ? info.dli_fname : "the backend";
}

static bool fits(void *library)
{
    if (!dlsym(library, "unlost_get_counters"))
        return ul_backend_fits(library, file_of(library), our_own, why, sizeof why);
    (void)snprintf(why, sizeof why, "is unlost itself; name %s with UNLOST_BACKEND",
                   ul_backend_is.name);
    return false;
}

static void *open_library(void)
{
    const char *chosen = getenv("UNLOST_BACKEND");
    if (chosen && *chosen)
        return dlopen(chosen, MODE); /* NOLINT(*.GenericTaint): the user's own choice. */

    /* Beneath a preloaded layer, the program's own library comes next, whatever its name. */
    Dl_info next;
    void *entry = dlsym(RTLD_NEXT, "wgpuCreateInstance");
    if (entry && dladdr(entry, &next))
        return dlopen(next.dli_fname, MODE);

    void *found = dlopen(ul_backend_is.file, MODE);
    void *ours = our_own[0] && !(found && fits(found)) ? dlopen(our_own, MODE) : NULL;
    return ours ? ours : found;
}

static bool fill_table(void *library)
{
    static const struct {
        const char *name;
        size_t offset;
    } functions[] = {
#define ENTRY(name) {"wgpu" #name, offsetof(ul_functions, name)},
        UL_EACH_FUNCTION(ENTRY)
#undef ENTRY
    };
    for (size_t i = 0; i < UL_COUNT(functions); i++) {
        void *symbol = dlsym(library, functions[i].name);
        if (!symbol) {
            (void)snprintf(why, sizeof why,
                           "lacks %s, so it is not the %s that this build of unlost is for",
                           functions[i].name, ul_backend_is.name);
            return false;
        }
        memcpy((char *)&ul_gpu + functions[i].offset, (void *)&symbol, sizeof symbol);
    }
    return true;
}

static void find(void)
{
    if (linked) {
        loaded = ul_linked_backend_fits(linked_version, why, sizeof why);
        if (!loaded)
            ul_notice("the backend that is linked into the program %s", why);
        return;
    }
    find_our_own();
    void *library = open_library();
    loaded = library && fits(library) && fill_table(library);
    if (!library)
        ul_notice("cannot load the WebGPU backend (%s); name it with UNLOST_BACKEND", dlerror());
    else if (!loaded)
        ul_notice("%s %s", file_of(library), why);
}

static void load(void)
{
    find();
    ul_backend_mend(&ul_gpu);
}

bool ul_backend_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return loaded;
}
