#include "common/vulkan_layers.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/env_list.h"
#include "vulkan/guard.h"
#include "vulkan/injector.h"

#define MANIFESTS "/vulkan/explicit_layer.d"

/* Puts FOLDER/NAME and what follows it into `path`, and says whether that can be read. */
static bool find(char path[PATH_MAX], const char *folder, const char *name, const char *below)
{
    if (snprintf(path, PATH_MAX, "%s/%s%s", folder, name, below) < PATH_MAX)
        return access(path, R_OK) == 0;
    errno = ENAMETOOLONG;
    return false;
}

/* Loaders before 1.3.207, as Ubuntu 22.04's, know no VK_ADD_LAYER_PATH. Every loader looks in
 * MANIFESTS under each of these folders, so ours goes last, behind the default. */
static bool add_config_folder(const char *path)
{
    const char *known = getenv("XDG_CONFIG_DIRS");
    if (known && strstr(known, path))
        return true;
    return ((known && *known) || setenv("XDG_CONFIG_DIRS", "/etc/xdg", 1) == 0) &&
           ul_env_list_put("XDG_CONFIG_DIRS", ':', path, UL_LAST);
}

/* The manifest is in FOLDER/NAME/vulkan/explicit_layer.d, alone: old loaders take only folders. */
static bool enable(const char *folder, const char *library, const char *name, const char *manifest,
                   const char *layer, ul_list_end end)
{
    char path[PATH_MAX];
    if (!find(path, folder, library, "") || !find(path, folder, name, manifest) ||
        !find(path, folder, name, MANIFESTS))
        return false;

    /* The loader looks nowhere else once VK_LAYER_PATH is set. */
    const bool is_only = getenv("VK_LAYER_PATH") != NULL;

    /* Older loaders, as Debian 12's, stack layers in the order in which they find them. */
    if (!ul_env_list_put(is_only ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH", ':', path, end) ||
        (!is_only && !(find(path, folder, name, "") && add_config_folder(path))))
        return false;

    /* People switch all layers off to be rid of overlays, not of their protection. */
    if (getenv("VK_LOADER_LAYERS_DISABLE") &&
        !ul_env_list_put("VK_LOADER_LAYERS_ALLOW", ',', layer, end))
        return false;
    return ul_env_list_put("VK_INSTANCE_LAYERS", ':', layer, end);
}

bool ul_enable_guard(const char *folder)
{
    return enable(folder, UL_GUARD_LIBRARY, "guard", MANIFESTS "/unlost_guard.json", UL_GUARD_LAYER,
                  UL_FIRST);
}

bool ul_enable_injector(const char *folder)
{
    return enable(folder, UL_INJECTOR_LIBRARY, "injector", MANIFESTS "/unlost_injector.json",
                  UL_INJECTOR_LAYER, UL_LAST);
}
