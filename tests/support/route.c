#include "support/route.h"

#include <dlfcn.h>

#include "support/test.h"

static void *bare_backend;
static void (*before_call)(const char *function);

void test_use_bare_backend(bool bare)
{
    /* Never closed: the backend keeps threads and global state. */
    bare_backend = bare ? dlopen(TEST_BARE_BACKEND, RTLD_NOW) : NULL;
    if (bare && !bare_backend)
        fail_msg("%s", dlerror());
}

bool test_on_bare_backend(void)
{
    return bare_backend != NULL;
}

void test_before_each_call(void (*hook)(const char *function))
{
    before_call = hook;
}

test_function test_route(const char *name, test_function linked)
{
    if (before_call)
        before_call(name);
    return bare_backend ? (test_function)dlsym(bare_backend, name) : linked;
}
