/* What the guard offers the layer. The guard is a Vulkan layer that hides VK_ERROR_DEVICE_LOST from
 * the WebGPU backend, which would abort on it, and raises a flag instead. */
#pragma once

#include <stdatomic.h>

#define UL_GUARD_LAYER "VK_LAYER_UNLOST_guard"
#define UL_GUARD_MANIFEST "unlost_guard.json"
#define UL_GUARD_LIBRARY "libunlost_guard.so"
#define UL_GUARD_SYMBOL "unlost_guard" /* A const ul_guard_api. */

typedef struct ul_watch {
    /* NULL while the device lives; then the name of the Vulkan call that first met the loss. Set
     * before that call returns. */
    const char *_Atomic lost_in;
} ul_watch;

typedef struct ul_guard_api {
    /* Guards the next VkDevice that this thread creates. Every other device is left alone. */
    void (*arm)(void);
    /* Ends `arm`. Returns the watch on the device created since, or NULL if none came through. */
    ul_watch *(*disarm)(void);
    /* Gives back the result of `disarm`, before or after its device is destroyed. */
    void (*release)(ul_watch *watch);
    /* Asks the driver about every guarded device, so that a loss nobody has met yet is flagged. */
    void (*probe)(void);
} ul_guard_api;
