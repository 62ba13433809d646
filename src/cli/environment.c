#include "cli/environment.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>

#include "cli/backend.h"
#include "cli/fail.h"
#include "common/env_list.h"
#include "common/vulkan_layers.h"

void ul_set_variable(const char *name, const char *value)
{
    if (setenv(name, value, 1) != 0)
        UL_FAIL(UL_EXIT_SETUP, "cannot set %s: %s", name, strerror(errno));
}

static const char *list_error(void)
{
    return errno == EINVAL ? "a search path cannot hold a colon" : strerror(errno);
}

static void put(const char *variable, const char *item, ul_list_end end)
{
    if (!ul_env_list_put(variable, ':', item, end))
        UL_FAIL(UL_EXIT_SETUP, "cannot add %s to %s: %s", item, variable, list_error());
}

/* Last, so that a tracer which the user preloads still sees the program's own calls. */
static void preload(ul_path library)
{
    if (strchr(library.text, ' ')) {
        /* LD_PRELOAD is split at spaces, and LD_LIBRARY_PATH is not. */
        put("LD_PRELOAD", strrchr(library.text, '/') + 1, UL_LAST);
        put("LD_LIBRARY_PATH", dirname(library.text), UL_LAST);
    } else {
        put("LD_PRELOAD", library.text, UL_LAST);
    }
    /* AddressSanitizer stops a program if a preload comes before it. We replace none of libc. */
    put("ASAN_OPTIONS", "verify_asan_link_order=0", UL_FIRST);
}

static void enable(bool (*enable_layer)(const char *folder), const char *name)
{
    const ul_path folder = ul_in_lib("unlost");
    if (!enable_layer(folder.text))
        UL_FAIL(UL_EXIT_SETUP, "cannot use the Vulkan %s in %s: %s", name, folder.text,
                list_error());
}

void ul_prepare_environment(const ul_options *options)
{
    const char *program = options->operands[0];
    const char *backend = options->settings.backend;
    const ul_library named = backend ? ul_library_at(backend) : (ul_library){0};

    if (options->unprotected) {
        enable(ul_enable_injector, "fault injector");
        if (backend) {
            preload(named.path);
            ul_set_variable("WGPU_LIB_PATH", backend);
        }
        return;
    }

    const ul_library linked = ul_library_of(program);
    if (named.is_layer)
        UL_FAIL(UL_EXIT_SETUP, "%s is unlost itself; --backend names the library under it",
                backend);
    if (named.abi && linked.abi && named.abi != linked.abi)
        UL_FAIL(UL_EXIT_SETUP, "%s is built for %s, but %s is %s", program,
                ul_abi_title(linked.abi), backend, ul_abi_title(named.abi));

    /* The layer would do this itself, but by then a program may have threads that read the
     * environment. This way a missing guard also stops the run before it starts. */
    enable(ul_enable_guard, "guard");

    /* A program with neither may be a script that starts one; the layer then checks its backend. */
    const int abi = named.abi ? named.abi : linked.abi ? linked.abi : UL_MAIN_ABI;
    if (!linked.is_layer)
        preload(ul_layer_path(abi));

    if (backend)
        ul_set_variable("WGPU_LIB_PATH", ul_layer_path(abi).text);
    else
        put("PYTHONPATH", ul_in_lib("unlost/python").text, UL_FIRST);
}
