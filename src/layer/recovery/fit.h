/* Whether the program fits on an adapter with lower limits. */
#pragma once

#include "layer/resources/resource.h"

/* Lowers `limits` to what is offered, and lists those that changed. False if none did. */
bool ul_limits_lower(WGPULimits *limits, const WGPULimits *offered, char *list, size_t list_size);
bool ul_resource_fits(const ul_resource *resource, const WGPULimits *limits);
/* Checks buffers and textures, before there is a device to try them on. */
bool ul_resources_fit(const ul_device *device, const WGPULimits *limits, char *misfit,
                      size_t misfit_size);
/* Whether one that the program has released is among those that do not. */
bool ul_released_resource_misfits(const ul_device *device, const WGPULimits *limits);
/* Checks the rest by making it. What does not fit fails the device. */
void ul_rebuild_recipes(ul_device *device);
