#include "layer/backend/vulkan.h"

#include "common/notice.h"
#include "common/vulkan_layers.h"
#include "vulkan/injector.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char folder[PATH_MAX + sizeof "/unlost"];
static const ul_guard_api *_Atomic guard;
static const ul_injector_api *_Atomic injector;

/* The Vulkan loader opens the same file, so both get the same copy. */
static const void *open_api(const char *library, const char *symbol)
{
    char path[sizeof folder + NAME_MAX];
    (void)snprintf(path, sizeof path, "%s/%s", folder, library);
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    return handle ? dlsym(handle, symbol) : NULL;
}

/* Runs at load, when a change to the environment is least likely to race with another thread, and
 * before the program can change the folder that a relative path starts from. */
__attribute__((constructor)) static void enable_guard_early(void)
{
    Dl_info self;
    char path[PATH_MAX];
    if (!dladdr(folder, &self) || !realpath(self.dli_fname, path))
        return;
    *strrchr(path, '/') = '\0';
    (void)snprintf(folder, sizeof folder, "%s/unlost", path);
    ul_enable_guard(folder);
}

void ul_vulkan_enable_layers(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    /* A missing guard is reported when a Vulkan device turns out to need it. */
    if (ul_enable_guard(folder) && !guard)
        guard = open_api(UL_GUARD_LIBRARY, UL_GUARD_SYMBOL);

    if (getenv("UNLOST_LOSE_AT") || getenv("UNLOST_LOSE_EVERY") || getenv("UNLOST_FAULTS")) {
        if (!ul_enable_injector(folder))
            ul_notice("cannot inject faults from %s: %s", folder, strerror(errno));
        else if (!injector)
            injector = open_api(UL_INJECTOR_LIBRARY, UL_INJECTOR_SYMBOL);
    }
    pthread_mutex_unlock(&lock);
}

const char *ul_vulkan_layer_folder(void)
{
    return folder;
}

void ul_guard_arm(void)
{
    if (guard)
        guard->arm();
}

ul_watch *ul_guard_disarm(void)
{
    return guard ? guard->disarm() : NULL;
}

void ul_guard_release(ul_watch *watch)
{
    if (watch)
        guard->release(watch);
}

void ul_guard_probe_all(void)
{
    if (guard)
        guard->probe();
}

ul_guard_progress ul_guard_ask_progress(ul_watch *watch)
{
    return watch ? guard->progress(watch) : (ul_guard_progress){0};
}

void ul_guard_give_up(ul_watch *watch, const char *why)
{
    if (watch)
        guard->give_up(watch, why);
}

void ul_guard_when_done(ul_watch *watch, void (*then)(void *data), void *data)
{
    if (watch)
        guard->when_done(watch, then, data);
    else
        then(data);
}

void ul_guard_catch_refusal(const char **why)
{
    if (guard)
        guard->catch_refusal(why);
}

void ul_injector_set_own_work(bool own)
{
    if (injector)
        injector->set_own_work(own);
}

uint64_t ul_injector_losses(void)
{
    return injector ? injector->counters().announced_losses : 0;
}
