/* Asks each source for the contents that were left to it. */
#pragma once

#include "layer/resources/resource.h"

#include <unlost/unlost.h>

struct unlost_reload {
    ul_resource *resource;
};

void ul_reload_sources(ul_device *device);
unlost_status ul_reload_supply(unlost_reload *reload, uint32_t mip, uint32_t layer,
                               const void *bytes, size_t size);
