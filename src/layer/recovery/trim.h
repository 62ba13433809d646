/* The frame that met a loss waits in the backlog, and would keep alive the very textures that the
 * program has given up in order to fit a weaker adapter. */
#pragma once

#include "layer/device/device.h"

/* Drops the waiting calls that need a released resource beyond `limits`, and change nothing else
 * that is kept. Returns whether any of them wrote to such a resource that is kept: if that is alive
 * even so, no other adapter may be tried. */
bool ul_backlog_trim(ul_device *device, const WGPULimits *limits);
