#include "common/vulkan_layers.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/env_list.h"
#include "vulkan/guard.h"
#include "vulkan/injector.h"

static bool find(char path[PATH_MAX], const char *folder, const char *file)
{
    if (snprintf(path, PATH_MAX, "%s/%s", folder, file) < PATH_MAX)
        return access(path, R_OK) == 0;
    errno = ENAMETOOLONG;
    return false;
}

static bool enable(const char *folder, const char *library, const char *manifest, const char *layer,
                   ul_list_end end)
{
    char path[PATH_MAX];
    if (!find(path, folder, library) || !find(path, folder, manifest))
        return false;

    /* The loader ignores VK_ADD_LAYER_PATH once VK_LAYER_PATH is set. */
    const char *search = getenv("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH";

    /* Older loaders, as Debian 12's, stack layers in the order in which they find them. */
    if (!ul_env_list_put(search, ':', path, end))
        return false;

    /* People switch all layers off to be rid of overlays, not of their protection. */
    if (getenv("VK_LOADER_LAYERS_DISABLE") &&
        !ul_env_list_put("VK_LOADER_LAYERS_ALLOW", ',', layer, end))
        return false;
    return ul_env_list_put("VK_INSTANCE_LAYERS", ':', layer, end);
}

bool ul_enable_guard(const char *folder)
{
    return enable(folder, UL_GUARD_LIBRARY, UL_GUARD_MANIFEST, UL_GUARD_LAYER, UL_FIRST);
}

bool ul_enable_injector(const char *folder)
{
    return enable(folder, UL_INJECTOR_LIBRARY, UL_INJECTOR_MANIFEST, UL_INJECTOR_LAYER, UL_LAST);
}
