/* Telling our wgpu-native from any other library. */
#include "layer/backend/native/library.h"

#include <dlfcn.h>
#include <stdio.h>

#define QUOTE(number) #number
#define WITH_MAJOR(text, major) text QUOTE(major)

const ul_backend_names ul_backend_is = {.name = WITH_MAJOR("wgpu-native ", UL_BACKEND_MAJOR),
                                        .file = "libwgpu_native.so",
                                        .folder = WITH_MAJOR("wgpu", UL_BACKEND_MAJOR)};

bool ul_backend_fits(void *library, const char *path, const char *ours, char *why, size_t size)
{
    (void)path, (void)ours;
    uint32_t (*get_version)(void) = (uint32_t (*)(void))dlsym(library, "wgpuGetVersion");
    if (!get_version) {
        (void)snprintf(why, size, "is not wgpu-native; name that library with UNLOST_BACKEND");
        return false;
    }
    uint32_t major = get_version() >> 24; /* A build from source reports none. */
    (void)snprintf(why, size,
                   "is wgpu-native %u, but this build of unlost is for %s; link the one that "
                   "'unlost layer' prints for it, or pass it to 'unlost run --backend'",
                   major, ul_backend_is.name);
    return !major || major == UL_BACKEND_MAJOR;
}

/* The program would not have linked with the other version's functions. */
/* NOLINTNEXTLINE(*-non-const-parameter) */
bool ul_linked_backend_fits(const void *version, char *why, size_t size)
{
    (void)version, (void)why, (void)size;
    return true;
}
