/* What the layer owes to its surroundings: a process in native/, a page in web/. */
#pragma once

#include "layer/device/device.h"

/* For each new instance. On false, it has said why. */
bool ul_host_read_settings(ul_settings *settings);
/* False when memory is short. */
bool ul_host_add_device(ul_device *device);
void ul_host_remove_device(ul_device *device);
