#include "support/faults.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>

#include "support/test.h"

/* The library stays loaded, so its state outlives each Vulkan instance. */
static const void *load(const char *path, const char *symbol)
{
    void *library = dlopen(path, RTLD_NOW);
    const void *api = library ? dlsym(library, symbol) : NULL;
    if (!api)
        fail_msg("%s", dlerror());
    return api;
}

const ul_injector_api *test_injector(void)
{
    static const ul_injector_api *_Atomic api;
    if (!api)
        api = load(TEST_PRIVATE_DIR "/" UL_INJECTOR_LIBRARY, UL_INJECTOR_SYMBOL);
    return api;
}

const ul_guard_api *test_guard(void)
{
    static const ul_guard_api *_Atomic api;
    if (!api)
        api = load(TEST_PRIVATE_DIR "/" UL_GUARD_LIBRARY, UL_GUARD_SYMBOL);
    return api;
}

void test_faults(const char *format, ...)
{
    char faults[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(faults, sizeof faults, format, arguments);
    va_end(arguments);
    if (!test_injector()->configure(faults))
        fail_msg("the injector refuses \"%s\"", faults);
}

void test_no_faults(void)
{
    test_faults("%s", "");
}

void test_lose_now(void)
{
    test_injector()->lose_now();
    test_guard()->probe();
}
