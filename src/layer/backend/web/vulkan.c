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

void ul_injector_set_own_work(bool own)
{
    (void)own;
}

uint64_t ul_injector_losses(void)
{
    return 0;
}
