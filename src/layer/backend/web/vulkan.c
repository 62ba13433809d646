/* The driver is in another process, so both Vulkan layers are always absent. */
#include "layer/backend/vulkan.h"

#include <stddef.h>

void ul_vulkan_enable_layers(void)
{
}

const char *ul_vulkan_layer_folder(void)
{
    return "";
}

void ul_guard_arm(void)
{
}

ul_watch *ul_guard_disarm(void)
{
    return NULL;
}

void ul_guard_release(ul_watch *watch)
{
    (void)watch;
}

void ul_guard_probe_all(void)
{
}

ul_guard_progress ul_guard_ask_progress(ul_watch *watch)
{
    (void)watch;
    return (ul_guard_progress){0};
}

void ul_guard_give_up(ul_watch *watch, const char *why)
{
    (void)watch, (void)why;
}

void ul_guard_when_done(ul_watch *watch, void (*then)(void *data), void *data)
{
    (void)watch;
    then(data);
}

void ul_guard_catch_refusal(const char **why)
{
    (void)why;
}

void ul_injector_set_own_work(bool own)
{
    (void)own;
}

uint64_t ul_injector_losses(void)
{
    return 0;
}
