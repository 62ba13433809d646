/* What a device does by itself while work flows, on its thread. */
#pragma once

#include "layer/device/device.h"

extern const ul_device_hooks ul_recovery_hooks;
