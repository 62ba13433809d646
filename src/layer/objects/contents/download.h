#pragma once

#include "layer/objects/contents/readback.h"
#include "layer/objects/resource.h"

/* Adds one cell of a current resource to a readback, packed as saved contents are. */
void ul_download_cell(ul_readback *readback, const ul_resource *resource, const ul_cell *cell,
                      size_t item);
