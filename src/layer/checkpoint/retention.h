/* Changes to what is kept. */
#pragma once

#include "layer/resources/resource.h"
#include "layer/resources/source.h"

/* Takes over `source`, which may be NULL. */
void ul_retain(ul_resource *resource, unlost_retention retention, ul_source *source);
void ul_retain_by_default(ul_device *device, bool keep);
