/* Works out anew every count, flag and mark that a device caches, and asserts that they agree. */
#pragma once

#include "layer/device/device.h"

#ifdef NDEBUG
static inline void ul_validate(ul_device *device)
{
    (void)device;
}
#else
/* For the end of a call. It walks everything, so on a large device it skips some turns. */
void ul_validate(ul_device *device);
#endif
